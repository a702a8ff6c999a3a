import { stems } from './terms.js';

const PASSAGE_LENGTH = 300;
/** Up to a passage's length, ending between words where the text has any. */
const LINE_PIECE = new RegExp(`.{1,${PASSAGE_LENGTH}}(?:\\s|$)|.{1,${PASSAGE_LENGTH}}`, 'gsu');

export interface Passage {
  readonly text: string;
  /** 1-based and inclusive. */
  readonly startLine: number;
  readonly endLine: number;
  /** The summed weight of the wanted stems that it holds. */
  readonly weight: number;
}

/** The stretch of text that holds the most of what is wanted. It starts on a line that matches. */
export function findPassage(text: string, wanted: ReadonlyMap<string, number>): Passage | undefined {
  const pieces = text.split(/\r\n|\r|\n/).flatMap((line, index) =>
    (line.match(LINE_PIECE) ?? []).map((piece) => ({
      text: piece.trim(),
      line: index + 1,
      matches: stems(piece).filter((stem) => wanted.has(stem)),
    })),
  );

  let best: Passage | undefined;
  for (const [start, first] of pieces.entries()) {
    if (first.matches.length === 0) continue;
    const run = [first];
    let length = first.text.length;
    for (let next = pieces[start + 1]; next; next = pieces[start + run.length]) {
      length += next.text.length + 1;
      if (length > PASSAGE_LENGTH) break;
      run.push(next);
    }
    const matched = new Set(run.flatMap((piece) => piece.matches));
    const weight = [...matched].reduce((sum, stem) => sum + (wanted.get(stem) ?? 0), 0);
    if (weight > (best?.weight ?? 0)) {
      const passage = run.map((piece) => piece.text).join('\n');
      best = { text: passage, startLine: first.line, endLine: (run.at(-1) ?? first).line, weight };
    }
  }
  return best;
}
