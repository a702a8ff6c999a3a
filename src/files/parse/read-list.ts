import { isScalar, isSeq } from 'yaml';
import { dedent, isBlank } from '../whitespace.js';
import { readKeyLine } from './read-key-line.js';
import { BLOCK_INDICATOR, BULLET, matchQuoted, readQuoted, readText, type Value } from './read-text.js';
import { parseCollection } from './yaml-collection.js';

/** Reads a YAML list, or text with an item on each line. `undefined` for a map or a list of records. */
export function readList(value: Value, kind: 'prose' | 'data'): string[] | undefined {
  if (BLOCK_INDICATOR.test(value.head)) return splitItems(readText({ ...value, head: '|' }, kind));
  if (/^[[{]/.test(value.head)) {
    const contents = parseCollection([value.head, ...value.rest].join('\n'))?.contents;
    if (isSeq(contents) && contents.items.every(isScalar)) {
      return contents.items.map((item) => String(item)).filter((item) => !isBlank(item));
    }
    if (contents) return undefined;
  }
  const lines = dedent(value.rest.filter((line) => !isBlank(line) && !/^\s*#(?:\s|$)/.test(line)));
  const [first] = lines;
  if (first === undefined || readText({ head: value.head, rest: [] }, kind) !== '') {
    return splitItems(readText(value, kind));
  }
  if (BULLET.test(first.trim())) return readBullets(lines, kind);
  if (/^[["']/.test(first) && lines.length === 1) return readList({ head: first, rest: [] }, kind);
  if (first.startsWith('[')) return readList({ head: first, rest: lines.slice(1) }, kind);
  return lines.every((line) => readKeyLine(line.trim())) ? undefined : splitItems(lines.join('\n'));
}

/** One item a line. Quotes around a line let it hold line breaks or outer spaces. */
export function splitItems(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trim().replace(BULLET, ''));
  return lines.filter(Boolean).map((line) => (matchQuoted(line) === line ? readQuoted(line) : line));
}

function readBullets(lines: readonly string[], kind: 'prose' | 'data'): string[] | undefined {
  const items: { head: string; rest: string[] }[] = [];
  for (const line of lines) {
    if (BULLET.test(line.trim())) items.push({ head: line.trim().replace(BULLET, ''), rest: [] });
    else items.at(-1)?.rest.push(line);
  }
  if (items.some(({ head, rest }) => rest.length > 0 && readKeyLine(head))) return undefined;
  return items.map((item) => readText(item, kind)).filter((item) => !isBlank(item));
}
