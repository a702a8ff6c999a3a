import { diff, presentableDiff } from '@codemirror/merge';

export interface DiffLine {
  kind: 'same' | 'removed' | 'added';
  /** Alternating: unmarked text first, then the words that changed. */
  parts: string[];
}

export const DIFF_EFFORT = { scanLimit: 5000, timeout: 500 };
/** The characters below the surrogates, which a diff treats as halves of a pair. */
const MOST_DISTINCT_LINES = 0xd800;

/** Each line keeps its line break, and the last is lent one. */
export function linesOf(text: string): string[] {
  return text.split('\n').map((line) => `${line}\n`);
}

/** Runs of changed lines, by index. The library's own chunks reach across blank lines, and would join paragraphs. */
export function changedRuns(before: string[], after: string[]) {
  const codes = new Map(
    [...new Set([...before, ...after])].map((line, code) => [line, String.fromCharCode(code)]),
  );
  if (codes.size > MOST_DISTINCT_LINES)
    return [{ fromA: 0, toA: before.length, fromB: 0, toB: after.length }];
  const encode = (lines: string[]) => lines.map((line) => codes.get(line)).join('');
  return diff(encode(before), encode(after), DIFF_EFFORT);
}

export function diffLines(before: string, after: string): DiffLine[] {
  if (!before || !after) return [...wholeLines('removed', before), ...wholeLines('added', after)];
  const [a, b] = [linesOf(before), linesOf(after)];
  const same = (from: number, to?: number) => markedLines('same', a.slice(from, to).join(''), []);
  const lines: DiffLine[][] = [];
  let position = 0;
  for (const { fromA, toA, fromB, toB } of changedRuns(a, b)) {
    const [removed, added] = [a.slice(fromA, toA).join(''), b.slice(fromB, toB).join('')];
    const words = presentableDiff(removed, added, DIFF_EFFORT);
    lines.push(
      same(position, fromA),
      markedLines(
        'removed',
        removed,
        words.flatMap((change) => [change.fromA, change.toA]),
      ),
      markedLines(
        'added',
        added,
        words.flatMap((change) => [change.fromB, change.toB]),
      ),
    );
    position = toA;
  }
  return [...lines.flat(), ...same(position)];
}

function wholeLines(kind: DiffLine['kind'], text: string): DiffLine[] {
  return text ? markedLines(kind, `${text}\n`, []) : [];
}

/** `changeEdges` are the offsets at which marking starts and stops. Each line of `text` ends in a line break. */
function markedLines(kind: DiffLine['kind'], text: string, changeEdges: number[]): DiffLine[] {
  const edges = aroundNumbers(text, changeEdges);
  const lines: string[][] = [[]];
  [0, ...edges].forEach((from, index) => {
    const [first = '', ...rest] = text.slice(from, edges[index]).split('\n');
    lines.at(-1)?.push(first);
    for (const piece of rest) lines.push(index % 2 ? ['', piece] : [piece]);
  });
  return lines.slice(0, -1).map((parts) => ({ kind, parts }));
}

/** The library's words end at a zero, so that from 30 to 60 it would mark only the 3 and the 6. */
function aroundNumbers(text: string, edges: number[]): number[] {
  let previous = 0;
  return edges.map((edge, index) => {
    let moved = edge;
    while (moved > 0 && /^\d\d$/.test(text.slice(moved - 1, moved + 1))) moved += index % 2 ? 1 : -1;
    previous = Math.max(previous, moved);
    return previous;
  });
}
