import { indentOf } from '../whitespace.js';
import type { Value } from './read-text.js';

/** One `key: value` of the front matter, still as typed. Each is read alone, so a bad one harms no other. */
export interface Field extends Value {
  readonly key: string;
  readonly line: number;
  readonly rest: string[];
}

export const isDescription = ({ key }: Field): boolean => /^description$/i.test(key);

export const lastLineOf = ({ head, rest }: Field): string => (rest.at(-1) ?? head).trim();

export function indentWidth(text: string, tabWidth = 2): number {
  return text.slice(0, indentOf(text)).replaceAll('\t', ' '.repeat(tabWidth)).length;
}
