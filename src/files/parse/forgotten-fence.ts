import { invalidSkill, quote, type Warn } from '../problem.js';
import { isBlank } from '../whitespace.js';
import { type Field, indentWidth, isDescription, lastLineOf } from './field.js';
import { isFamiliar, type KeyLine, readKeyLine } from './read-key-line.js';
import { BLOCK_INDICATOR, endsSentence, TASK_COMMENT } from './read-text.js';

const LIST_ITEM = /^(?:[-*+•]|\d+[.)])(?:\s|$)/;
const HEADING = /^#{1,6}\s+[^\p{Ll}\s#=-]/u;
const STEP_KEY = /^(?:\d+[.)]\s|[*>|+•]|step\s+\d)/i;
const PROSE_KEY = /^(?:Steps|Instructions|Procedure|Rules?|Notes?|Important|Warning)$|\s\S+\s/;

/**
 * With its closing fence forgotten, front matter runs on to the first `---` rule in the instructions.
 * This watches its lines for signs of that. A familiar field further down shows that all was well.
 */
export class FenceWatch {
  #strayLine: number | undefined;
  #doubt: string | undefined;
  #firstAfterGap: number | undefined;
  #firstBelowKey: string | undefined;
  #explained: number | undefined;

  constructor(
    private readonly lines: readonly string[],
    private readonly firstLine: number,
  ) {}

  /** This line has had a warning, and needs no second one. */
  explained(index: number): void {
    this.#explained = index;
  }

  comment(index: number): void {
    const text = this.lines[index]?.trim() ?? '';
    if (!HEADING.test(text) || TASK_COMMENT.test(text)) return;
    const next = this.lines[index + 1]?.trim();
    const describesField = next !== undefined && (next.startsWith('#') || readKeyLine(next) !== undefined);
    const isSetOff = text.startsWith('##') || isBlank(this.lines[index - 1] ?? '') || next === '';
    if (!describesField && (isSetOff || next !== undefined)) this.#doubtAt(index, 'a comment');
  }

  field(index: number, keyLine: KeyLine, afterGap: boolean): void {
    const { key, quoted } = keyLine;
    this.#firstBelowKey = undefined;
    // "Name:" and "Tools:" can be lines of a playbook too.
    if (isFamiliar(keyLine) && (/^\p{Ll}/u.test(key) || !(this.#strayLine || this.#doubt))) {
      if (this.#strayLine === undefined) this.#doubt = undefined;
      else this.#doubt = `Line ${this.#strayLine} is read as part of the front matter.`;
      this.#strayLine = this.#firstAfterGap = undefined;
      return;
    }
    if (afterGap) this.#firstAfterGap ??= index;
    if (quoted) return;
    if (STEP_KEY.test(key)) this.#strayAt(index);
    else if (PROSE_KEY.test(key) || (afterGap && /^\p{Lu}|\s/u.test(key))) this.#doubtAt(index, 'a field');
  }

  /** A line that is about to become more of `field`. */
  text(index: number, field: Field, { afterGap, indented }: { afterGap: boolean; indented: boolean }): void {
    if (afterGap && !BLOCK_INDICATOR.test(field.head)) this.#firstAfterGap ??= index;
    const line = this.lines[index] ?? '';
    const first = this.#firstBelowKey;
    this.#firstBelowKey ??= line;
    if (indented) return;
    const text = line.trim();
    const opensBelow = field.head === '' || BLOCK_INDICATOR.test(field.head);
    const leavesIndentation = first !== undefined && indentWidth(first) > indentWidth(line);
    if (opensBelow && !leavesIndentation) {
      const continuesList = text.startsWith('-') && (first ?? text).trimStart().startsWith('-');
      if (afterGap && !continuesList) this.#strayAt(index);
      return;
    }
    if (/^[\]}]/.test(text)) return;
    const previous = lastLineOf(field);
    const startsList = LIST_ITEM.test(text) && !previous.endsWith(':') && !LIST_ITEM.test(previous);
    const isOneWord = /^(?:name|disable.?model.?invocation)$/i.test(field.key);
    const mayWrap = isDescription(field)
      ? !(startsList && endsSentence(previous))
      : !(startsList || opensBelow);
    if (afterGap || isOneWord || !mayWrap) this.#strayAt(index);
    else if (startsList || !isDescription(field) || !/^\p{Ll}/u.test(text)) {
      this.#doubtAt(index, `more of ${quote(field.key)}`);
    }
  }

  finish(warn: Warn): void {
    if (this.#strayLine !== undefined) {
      throw invalidSkill(
        `Line ${this.#strayLine} reads like instructions, but the front matter is not closed above it. Add a line of "---" there, or indent the line if it continues a field.`,
      );
    }
    // A rule has a blank line above it, and a fence seldom does.
    if (this.#firstAfterGap !== undefined && isBlank(this.lines.at(-1) ?? '')) {
      this.#doubtAt(this.#firstAfterGap, 'part of the front matter');
    }
    if (this.#doubt) warn(`${this.#doubt} If the instructions start there, put a line of "---" above it.`);
  }

  #strayAt(index: number): void {
    this.#strayLine ??= this.firstLine + index;
  }

  #doubtAt(index: number, reading: string): void {
    if (index !== this.#explained) this.#doubt ??= `Line ${this.firstLine + index} is read as ${reading}.`;
  }
}
