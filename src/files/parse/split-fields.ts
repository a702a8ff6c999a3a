import { foldKey, ownKey } from '../metadata-keys.js';
import { invalidSkill, quote, type Warn } from '../problem.js';
import { indentOf, isBlank } from '../whitespace.js';
import { isFamiliar, type KeyLine, readKeyLine } from './read-key-line.js';
import { BLOCK_INDICATOR, type Value } from './read-text.js';
import { flowMapToBlock } from './yaml-collection.js';

/** One `key: value` of the front matter, still as typed. Each is read alone, so a bad one harms no other. */
export interface Field extends Value {
  readonly key: string;
  readonly line: number;
  readonly rest: string[];
}

/** Splits the lines of a map into its fields. `level` is where the map stands in the front matter. */
export function splitFields(
  source: readonly string[],
  firstLine: number,
  level: 'top' | 'nested',
  warn: Warn,
): Field[] {
  const lines = flowMapToBlock(source) ?? source;
  const fields: Field[] = [];
  const seen = new Set<string>();
  let fieldIndent = 0;
  let quotedUntil = -1;
  let afterGap = false;
  let strayLine: number | undefined;

  for (const [index, text] of lines.entries()) {
    const line = lines === source ? firstLine + index : firstLine;
    const current = fields.at(-1);
    if (isBlank(text) || index <= quotedUntil) {
      current?.rest.push(text);
      afterGap = isBlank(text);
      continue;
    }
    const indented = current !== undefined && indentWidth(text) > fieldIndent;
    const keyLine = readKeyLine(text.trim());
    if (!indented && isComment(text.trim(), current)) {
      afterGap = true;
      continue;
    }

    let startsField = keyLine !== undefined;
    if (keyLine && current && indented) {
      const isKnown = isFamiliar(keyLine) || (level === 'nested' && ownKey(keyLine.key) !== undefined);
      startsField = isKnown && !seen.has(foldKey(keyLine.key)) && isOneLineText(current);
    } else if (keyLine && current && level === 'top' && !keyLine.quoted && !isFamiliar(keyLine)) {
      if (!afterGap) startsField = !continuesDescription(current, keyLine, line, warn);
      else if (/^\p{Lu}|\s/u.test(keyLine.key)) {
        warn(`Line ${line} is read as a field. If it is an instruction, put a line of "---" above it.`);
      }
    }

    if (keyLine && startsField) {
      fields.push({ key: keyLine.key, head: keyLine.head, line, rest: [] });
      seen.add(foldKey(keyLine.key));
      fieldIndent = indentWidth(text);
      quotedUntil = findClosingQuote(keyLine.head, lines, index);
      if (isFamiliar(keyLine)) strayLine = undefined;
    } else if (current) {
      const isListItem = current.head === '' && text.trimStart().startsWith('-');
      if (afterGap && !indented && !isListItem) strayLine ??= line;
      current.rest.push(text);
    } else {
      warn(`Line ${line} is not a "key: value" field, and is ignored.`);
    }
    afterGap = false;
  }

  // A "---" further down may be a rule in the instructions, with the real fence forgotten.
  if (strayLine !== undefined && level === 'top') {
    throw invalidSkill(
      `Line ${strayLine} reads like instructions, but the front matter is not closed above it. Add a line of "---" there, or indent the line if it continues a field.`,
    );
  }
  return fields;
}

/** A tab counts as one level of two spaces, so that a file may mix them. */
function indentWidth(text: string): number {
  return text.slice(0, indentOf(text)).replaceAll('\t', '  ').length;
}

function isOneLineText({ head, rest }: Field): boolean {
  return rest.length === 0 && /^[^[{#&]/.test(head) && !BLOCK_INDICATOR.test(head);
}

const isDescription = ({ key }: Field): boolean => /^description$/i.test(key);

function isUnfinishedDescription(field: Field | undefined): boolean {
  if (!field || !isDescription(field)) return false;
  const last = (field.rest.at(-1) ?? field.head).slice(-100).trim();
  return last !== '' && !/[.!?"')。]$/.test(last);
}

/** A wrapped sentence can put `#channel` at the start of a line. */
function isComment(text: string, current: Field | undefined): boolean {
  if (!text.startsWith('#')) return false;
  const isHashtag = /^#[\p{Ll}\d][^\s:]*\s[^:]*[.,]$/u.test(text);
  return !(isHashtag && isUnfinishedDescription(current));
}

/** A description that wraps without indentation can put `some words:` at the start of a line. */
function continuesDescription(current: Field, next: KeyLine, line: number, warn: Warn): boolean {
  if (!isDescription(current)) return false;
  const words = next.key.split(/\s+/).length;
  if (words > 3) return true;
  const unfinished = isUnfinishedDescription(current);
  const continues = words > 1 && unfinished;
  if (continues) {
    warn(
      `Line ${line} is read as more of the description. If ${quote(next.key)} is a field, put it in quotes.`,
    );
  } else if (words > 1 || (unfinished && /^\p{Ll}.*\.$/u.test(next.head))) {
    warn(
      `Line ${line} is read as a field named ${quote(next.key)}. If it continues the description, indent it.`,
    );
  }
  return continues;
}

/** The index of the line that closes a quote left open by `head`, or -1. */
function findClosingQuote(head: string, lines: readonly string[], index: number): number {
  const mark = head[0];
  if ((mark !== '"' && mark !== "'") || head.includes(mark, 1)) return -1;
  for (let next = index + 1; next < lines.length; next++) {
    const text = lines[next]?.trim() ?? '';
    if (isFamiliar(readKeyLine(text))) break;
    if (text.includes(mark)) return text.indexOf(mark) === text.length - 1 ? next : -1;
  }
  return -1;
}
