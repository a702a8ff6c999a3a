// After a rollback the editor still holds the undone text. Changing one sentence of it must not hide the rest.
import { clip } from '../../core/text/clip.js';
import type { VersionRow } from '../db/tables.js';

export type Fields = Pick<VersionRow, 'summary' | 'body'>;

export interface CarriedEdit {
  field: string;
  /** The rest of a sentence about the text. */
  description: string;
}

const SENTENCE_BREAK = /\n|(?<=[.!?])\s|(?<=[。！？])/;
const QUOTED_LENGTH = 120;

/** The fields in which `next` keeps something that `undone` had added to `active`, or taken out of it. */
export function carriedEdits(active: Fields, undone: Fields, next: Fields): CarriedEdit[] {
  const [activeTexts, undoneTexts] = [textsOf(active), textsOf(undone)];
  return [...textsOf(next)].flatMap(([field, text]) => {
    const [good, bad] = [sentencesOf(activeTexts.get(field)), sentencesOf(undoneTexts.get(field))];
    const [inGood, inNext] = [new Set(good), new Set(sentencesOf(text))];
    const kept = [...new Set(bad)].filter((sentence) => !inGood.has(sentence) && inNext.has(sentence));
    if (kept.length > 0) return { field, description: `still says ${quoteFirst(kept)}` };
    const lacking = deleted(good, bad).filter((sentence) => !inNext.has(sentence));
    return lacking.length > 0 ? { field, description: `still leaves out ${quoteFirst(lacking)}` } : [];
  });
}

/** Those with nothing in their place. One that was reworded is absent from a corrected text too. */
function deleted(before: string[], after: string[]): string[] {
  const follower = new Map(['', ...after].map((sentence, index) => [sentence, after[index] ?? '']));
  const gaps: string[][] = [];
  let gap: string[] = [];
  let previous = '';
  for (const sentence of [...before, '']) {
    if (follower.has(sentence)) {
      if (follower.get(previous) === sentence) gaps.push(gap);
      gap = [];
      previous = sentence;
    } else gap.push(sentence);
  }
  return gaps.flat();
}

function textsOf({ summary, body }: Fields): Map<string, string> {
  const fields = Object.entries({ ...JSON.parse(summary), ...JSON.parse(body) });
  return new Map(fields.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

/** Without list numbers and rules, which say nothing. */
function sentencesOf(text = ''): string[] {
  const pieces = text.split(SENTENCE_BREAK).map((piece) => piece.trim());
  return pieces.filter((piece) => /[\p{L}\p{N}]/u.test(piece) && !/^\d+\.$/.test(piece));
}

function quoteFirst([first = '', ...rest]: string[]): string {
  const more =
    rest.length > 0 ? ` and ${rest.length} more ${rest.length > 1 ? 'sentences' : 'sentence'}` : '';
  return JSON.stringify(clip(first, QUOTED_LENGTH)) + more;
}
