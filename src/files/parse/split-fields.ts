import { foldKey } from '../metadata-keys.js';
import { invalidSkill, quote, type Warn } from '../problem.js';
import { indentOf, isBlank } from '../whitespace.js';
import { BLOCK_INDICATOR, matchQuoted, readQuoted, type Value } from './read-text.js';
import { flowMapToBlock } from './yaml-collection.js';

/** One `key: value` of the front matter, still as typed. Each is read alone, so a bad one harms no other. */
export interface Field extends Value {
  readonly key: string;
  readonly line: number;
  readonly rest: string[];
}

interface KeyLine {
  readonly key: string;
  readonly head: string;
  readonly quoted: boolean;
}

/** Keys that start a field wherever they stand, rather than continue a sentence. */
const FAMILIAR_KEYS = new Set(
  ['name', 'description', 'metadata', 'license', 'compatibility', 'allowed-tools', 'argument-hint', 'tools']
    .concat('counter-examples', 'disable-model-invocation', 'user-invocable')
    .map(foldKey),
);

const isFamiliar = (keyLine: KeyLine | undefined): boolean => FAMILIAR_KEYS.has(foldKey(keyLine?.key ?? ''));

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
  let afterBlank = false;
  let strayLine: number | undefined;

  for (const [index, text] of lines.entries()) {
    const line = lines === source ? firstLine + index : firstLine;
    const current = fields.at(-1);
    if (isBlank(text) || index <= quotedUntil) {
      current?.rest.push(text);
      afterBlank = isBlank(text);
      continue;
    }
    const indented = current !== undefined && indentOf(text) > fieldIndent;
    const keyLine = readKeyLine(text.trim());
    if (!indented && isComment(text.trim(), current)) continue;

    let startsField = keyLine !== undefined;
    if (keyLine && current && indented) {
      startsField = isFamiliar(keyLine) && !seen.has(foldKey(keyLine.key)) && isOneLineText(current);
    } else if (keyLine && current && level === 'top' && !afterBlank) {
      startsField = !continuesDescription(current, keyLine, line, warn);
    }

    if (keyLine && startsField) {
      fields.push({ key: keyLine.key, head: keyLine.head, line, rest: [] });
      seen.add(foldKey(keyLine.key));
      fieldIndent = indentOf(text);
      quotedUntil = findClosingQuote(keyLine.head, lines, index);
      if (isFamiliar(keyLine)) strayLine = undefined;
    } else if (current) {
      const isListItem = current.head === '' && text.trimStart().startsWith('-');
      if (afterBlank && !indented && !isListItem) strayLine ??= line;
      current.rest.push(text);
    } else {
      warn(`Line ${line} is not a "key: value" field, and is ignored.`);
    }
    afterBlank = false;
  }

  // A "---" further down may be a rule in the instructions, with the real fence forgotten.
  if (strayLine !== undefined && level === 'top') {
    throw invalidSkill(
      `Line ${strayLine} reads like instructions, but the front matter is not closed above it. Add a line of "---" there, or indent the line if it continues a field.`,
    );
  }
  return fields;
}

export function readKeyLine(text: string): KeyLine | undefined {
  const quoted = matchQuoted(text);
  if (quoted) {
    const after = text.slice(quoted.length).trimStart();
    if (!after.startsWith(':')) return undefined;
    return { key: readQuoted(quoted), head: after.slice(1).trim(), quoted: true };
  }
  const colon = text.search(/[:：]/);
  if (colon < 1 || /^(?:-\s|[#"'[\]{}])/.test(text)) return undefined;
  const after = text.slice(colon + 1);
  const keyLine = { key: text.slice(0, colon).trimEnd(), head: after.trim(), quoted: false };
  if (isFamiliar(keyLine)) return keyLine;
  if (text[colon] !== ':') return undefined;
  // With no space after the colon, it may be a URL or a time of day.
  const isKey = /^(?:\s|$)/.test(after) || (/^[A-Za-z][\w.-]+$/.test(keyLine.key) && !after.startsWith('//'));
  return isKey ? keyLine : undefined;
}

function isOneLineText({ head, rest }: Field): boolean {
  return rest.length === 0 && /^[^[{#&]/.test(head) && !BLOCK_INDICATOR.test(head);
}

function isUnfinishedDescription(field: Field | undefined): boolean {
  if (!field || foldKey(field.key) !== 'description') return false;
  const last = (field.rest.at(-1) ?? field.head).trim();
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
  if (foldKey(current.key) !== 'description' || next.quoted || isFamiliar(next)) return false;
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
