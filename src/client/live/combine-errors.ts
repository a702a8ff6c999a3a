import { SkillcueError } from '../../core/errors.js';

const SHOWN = 10;

/** One error for a list that is not empty, with the first one's code. */
export function combineErrors(errors: SkillcueError[]): SkillcueError {
  const first = errors[0] as SkillcueError;
  if (errors.length === 1) return first;
  const messages = [...new Set(errors.map((error) => error.message))];
  const rest = messages.length > SHOWN ? [`And ${messages.length - SHOWN} more.`] : [];
  const message = [...messages.slice(0, SHOWN), ...rest].join('\n');
  return new SkillcueError(first.code, message, { cause: new AggregateError(errors) });
}
