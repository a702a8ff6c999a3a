import { foldKey, OWN_KEYS, ownKey } from '../metadata-keys.js';
import { quote, type Warn } from '../problem.js';
import { indentOf, isBlank } from '../whitespace.js';
import { hashContinues, keyContinues, mayBeDescription } from './below-description.js';
import { type Field, indentWidth, isDescription } from './field.js';
import { FenceWatch } from './forgotten-fence.js';
import { isFamiliar, isNeverText, readKeyLine } from './read-key-line.js';
import { BLOCK_INDICATOR } from './read-text.js';
import { flowMapToBlock } from './yaml-collection.js';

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
  /** Set while the lines may still be meant as part of it. */
  let description: Field | undefined;
  const tabWidth = level === 'nested' ? guessTabWidth(lines) : undefined;
  const watch = level === 'top' && lines === source ? new FenceWatch(lines, firstLine) : undefined;

  for (const [index, text] of lines.entries()) {
    const line = lines === source ? firstLine + index : firstLine;
    const current = fields.at(-1);
    if (isBlank(text) || index <= quotedUntil) {
      current?.rest.push(text);
      afterGap = isBlank(text);
      continue;
    }
    const indented = current !== undefined && indentWidth(text, tabWidth) > fieldIndent;
    const keyLine = readKeyLine(text.trim());
    if (
      !indented &&
      text.trim().startsWith('#') &&
      !hashContinues(afterGap ? undefined : current, text.trim(), line, warn)
    ) {
      watch?.comment(index);
      afterGap = true;
      continue;
    }

    let startsField = keyLine !== undefined;
    if (keyLine && current && indented) {
      const isKnown = isFamiliar(keyLine) || (level === 'nested' && ownKey(keyLine.key) !== undefined);
      const endsTools = level === 'nested' && ownKey(current.key) === OWN_KEYS.tools;
      startsField = (endsTools || (isKnown && !seen.has(foldKey(keyLine.key)))) && isOneLineText(current);
      const isOurs = level === 'top' ? isDescription(current) : ownKey(current.key) !== undefined;
      startsField ||= isOurs && isNeverText(keyLine);
    } else if (
      keyLine &&
      current &&
      level === 'top' &&
      !afterGap &&
      !keyLine.quoted &&
      !isFamiliar(keyLine)
    ) {
      startsField = !keyContinues(current, keyLine, line, warn);
    }

    if (keyLine && startsField) {
      const field = { key: keyLine.key, head: keyLine.head, line, rest: [] };
      const isFree = !keyLine.quoted && !isFamiliar(keyLine) && ownKey(keyLine.key) === undefined;
      if (description && isFree && !afterGap && mayBeDescription(description, keyLine)) {
        warn(
          `Line ${line} is read as a field named ${quote(keyLine.key)}. If it continues the description, indent it.`,
        );
        watch?.explained(index);
      } else {
        description = level === 'top' && isDescription(field) ? field : undefined;
      }
      watch?.field(index, keyLine, afterGap);
      fields.push(field);
      seen.add(foldKey(keyLine.key));
      fieldIndent = indentWidth(text, tabWidth);
      quotedUntil = findClosingQuote(keyLine.head, lines, index);
    } else if (current) {
      watch?.text(index, current, { afterGap, indented });
      current.rest.push(text);
    } else {
      warn(`Line ${line} is not a "key: value" field, and is ignored.`);
    }
    afterGap = false;
  }
  watch?.finish(warn);
  return fields;
}

/** Where keys are indented both ways, a tab looked as wide to the writer as the spaces did. */
function guessTabWidth(lines: readonly string[]): number | undefined {
  const filled = lines.filter((line) => !isBlank(line));
  const spacesOf = (line: string): number => (/^ +\S/.test(line) ? indentOf(line) : Infinity);
  const width = filled.reduce((least, line) => Math.min(least, spacesOf(line)), Infinity);
  const first = filled.findIndex((line) => spacesOf(line) === width);
  const above = readKeyLine(filled[first - 1]?.trim() ?? '');
  const isValue = above !== undefined && (above.head === '' || BLOCK_INDICATOR.test(above.head));
  return width <= 8 && !isValue && readKeyLine(filled[first]?.trim() ?? '') ? width : undefined;
}

function isOneLineText({ head, rest }: Field): boolean {
  return rest.length === 0 && /^[^[{#&]/.test(head) && !BLOCK_INDICATOR.test(head);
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
