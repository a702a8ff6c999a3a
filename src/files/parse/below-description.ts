import { quote, type Warn } from '../problem.js';
import { type Field, isDescription, lastLineOf } from './field.js';
import { type KeyLine, readKeyLine } from './read-key-line.js';
import { droppedComment, endsSentence, TASK_COMMENT } from './read-text.js';

// A description that wraps without indentation can put `#` or `some words:` at the start of a line.

const DANGLING_WORD = /(?:,|\b(?:or|and|the|an?|by|to|with|press(?:es)?))$/i;

function isUnfinished(field: Field | undefined): field is Field {
  return (
    field !== undefined &&
    isDescription(field) &&
    lastLineOf(field) !== '' &&
    !endsSentence(lastLineOf(field))
  );
}

/** Whether an unindented line that starts with `#` is more of the description, rather than a comment. */
export function hashContinues(current: Field | undefined, text: string, line: number, warn: Warn): boolean {
  if (!isUnfinished(current) || TASK_COMMENT.test(text) || !/^#\s?[\p{Ll}\d]/u.test(text)) return false;
  if (readKeyLine(text.slice(1).trim())) return false;
  const isHashtag = /^#\S+\s.*[.,]$/.test(text);
  if (isHashtag || DANGLING_WORD.test(lastLineOf(current).slice(-20))) return true;
  warn(droppedComment(text, `on line ${line}`));
  return false;
}

/** Whether an unindented line that looks like a field is more of the description. */
export function keyContinues(current: Field, next: KeyLine, line: number, warn: Warn): boolean {
  if (!isDescription(current)) return false;
  const words = next.key.split(/\s+/).length;
  if (words > 3) return true;
  const unfinished = isUnfinished(current);
  if (words > 1 && unfinished) {
    warn(
      `Line ${line} is read as more of the description. If ${quote(next.key)} is a field, put it in quotes.`,
    );
    return true;
  }
  return false;
}

/** Whether a field that follows the description may have been meant as part of it. */
export function mayBeDescription(description: Field, { key, head }: KeyLine): boolean {
  if (/\s/.test(key)) return true;
  if (/^[a-z_$]/.test(key)) return isUnfinished(description) && /^\p{Ll}.*\.$/u.test(head);
  // Where every key has a capital, only a sentence stands out.
  return description.key === 'description' || /\s\S+\s|^$/.test(head);
}
