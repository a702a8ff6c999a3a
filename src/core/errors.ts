const MARK = Symbol.for('skillcue.error');

/** Every error that Skillcue throws. `code` is stable; the message is for people. */
export class SkillcueError extends Error {
  override readonly name: string = 'SkillcueError';
  readonly code: string;

  constructor(code: string, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, MARK, { value: true });
  }

  /** Like `instanceof`, but also true for an error from a second installed copy of the package. */
  static isInstance(error: unknown): error is SkillcueError {
    return typeof error === 'object' && error !== null && MARK in error;
  }
}
