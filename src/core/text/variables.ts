import { SkillcueError } from '../errors.js';
import { isRecord } from '../values.js';

/** Values for `{name}` in the system prompt and in skills' instructions. */
export type Variables = Readonly<Record<string, string | number | boolean>>;

export function checkVariables(variables: unknown = {}): Variables {
  if (!isRecord(variables)) throw new SkillcueError('invalid_option', 'variables must be an object.');
  for (const [name, value] of Object.entries(variables)) {
    if (!['string', 'number', 'boolean'].includes(typeof value)) {
      throw new SkillcueError('invalid_option', `variables.${name} must be a string, a number or a boolean.`);
    }
  }
  return { ...variables } as Variables;
}

/** One pass, so a value that holds `{other}` or `$&` stays as it is. */
export function fillVariables(text: string, variables: Variables): string {
  return text.replace(/\{([^{}]+)\}/g, (placeholder, name: string) =>
    Object.hasOwn(variables, name) ? String(variables[name]) : placeholder,
  );
}
