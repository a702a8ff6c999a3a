import { NAME_PATTERN, NAME_RULE, RESERVED_TOOL_NAMES } from '../../core/names.js';
import { invalidSkill, quote } from '../problem.js';
import type { Field } from './field.js';
import { meansNothing, readList } from './read-list.js';

const JOINING_WORD = /^(?:and|or|&|\+|\/|\|)$/i;

export function readToolNames(field: Field): string[] | undefined {
  const items = readList(field, 'data');
  if (!items) return undefined;
  if (meansNothing(items.join(' '))) return [];
  const words = items.flatMap((item) => item.split(/[\s,;]+/)).filter((word) => !JOINING_WORD.test(word));
  const names = words.flatMap((word) => word.split(/["'`]+/)).filter(Boolean);
  for (const name of names) {
    const fault = RESERVED_TOOL_NAMES.includes(name)
      ? 'is the name of a built-in tool'
      : !NAME_PATTERN.test(name) && `is not a tool name, which is ${NAME_RULE}`;
    if (fault) throw invalidSkill(`In "tools" on line ${field.line}, ${quote(name)} ${fault}.`);
  }
  return [...new Set(names)];
}

/** Backticks keep a tool that is really called `none` or `and` from being read as that word. */
export function formatToolNames(names: readonly string[]): string {
  const isWord = (name: string): boolean => JOINING_WORD.test(name) || meansNothing(name);
  return names.map((name) => (isWord(name) ? `\`${name}\`` : name)).join(' ');
}
