import { isScalar, isSeq } from 'yaml';
import { dedent, isBlank } from '../whitespace.js';
import { readKeyLine } from './read-key-line.js';
import { BLOCK_INDICATOR, BULLET, matchQuoted, readQuoted, readText, type Value } from './read-text.js';
import { parseCollection } from './yaml-collection.js';

const NOTHING =
  /^[([]?(?:none|null|nil|nothing|n\/a|no|false|no (?:tools|examples)|[-–—~]+)[)\]]?\.?(?:\s#\s.*)?$/i;
const SEPARATOR = /^\s*(?:[,;]\s*)?(?:(?:and|or)\s+)?/;

/** What people write in a field to say that it has no items. */
export const meansNothing = (text: string): boolean => NOTHING.test(text.trim());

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
  const series = splitQuotedSeries([value.head, ...value.rest].join('\n').trim());
  if (series) return series;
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
  if (meansNothing(text)) return [];
  const lines = text.split('\n').map((line) => line.trim().replace(BULLET, ''));
  return lines
    .filter(Boolean)
    .flatMap((line) => (matchQuoted(line) === line ? readQuoted(line) : (splitQuotedSeries(line) ?? line)));
}

/** The items of `"a", "b" or "c"`; `undefined` unless the text is two or more quotations and nothing else. */
function splitQuotedSeries(text: string): string[] | undefined {
  const items: string[] = [];
  for (let rest = text; !/^(?:\.|#\s.*)?$/.test(rest); ) {
    const straight = /^'/.test(rest) ? matchApostrophes(rest) : matchQuoted(rest);
    const quoted = straight ?? /^“[^”]*”|^‘.*?’(?!\p{L})/u.exec(rest)?.[0];
    if (!quoted) return undefined;
    items.push(straight ? readQuoted(quoted) : quoted.slice(1, -1));
    rest = rest.slice(quoted.length).replace(SEPARATOR, '');
  }
  return items.length > 1 ? items.filter((item) => !isBlank(item)) : undefined;
}

/** Single quotes, which may hold an apostrophe as in `'It's late'`. */
function matchApostrophes(text: string): string | undefined {
  return /^'[^']*(?:(?:''|'(?=\p{L}))[^']*)*'/u.exec(text)?.[0];
}

function readBullets(lines: readonly string[], kind: 'prose' | 'data'): string[] | undefined {
  const items: { head: string; rest: string[] }[] = [];
  for (const line of lines) {
    if (BULLET.test(line.trim())) items.push({ head: line.trim().replace(BULLET, ''), rest: [] });
    else items.at(-1)?.rest.push(line);
  }
  if (items.some(({ head, rest }) => rest.length > 0 && readKeyLine(head))) return undefined;
  return items
    .flatMap((item) => (item.rest.length === 0 && splitQuotedSeries(item.head)) || readText(item, kind))
    .filter((item) => !isBlank(item));
}
