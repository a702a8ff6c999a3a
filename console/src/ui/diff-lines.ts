import { Chunk } from '@codemirror/merge';
import { Text } from '@codemirror/state';

export interface DiffLine {
  kind: 'same' | 'removed' | 'added';
  /** Alternating: unmarked text first, then the words that changed. */
  parts: string[];
}

export function toText(text: string): Text {
  return Text.of(text.split('\n'));
}

export function findChunks(before: Text, after: Text): readonly Chunk[] {
  return Chunk.build(before, after, { scanLimit: 5000, timeout: 500 });
}

export function diffLines(before: string, after: string): DiffLine[] {
  if (!before || !after) return [...wholeLines('removed', before), ...wholeLines('added', after)];
  // With a last line break on both sides, every chunk ends at the start of a line.
  const [a, b] = [`${before}\n`, `${after}\n`];
  const lines: DiffLine[][] = [];
  let position = 0;
  for (const { fromA, toA, fromB, toB, changes } of findChunks(toText(a), toText(b))) {
    const removed = markedLines(
      'removed',
      a.slice(fromA, toA),
      changes.flatMap((change) => [change.fromA, change.toA]),
    );
    const added = markedLines(
      'added',
      b.slice(fromB, toB),
      changes.flatMap((change) => [change.fromB, change.toB]),
    );
    lines.push(markedLines('same', a.slice(position, fromA), []), removed, added);
    position = toA;
  }
  return [...lines.flat(), ...markedLines('same', a.slice(position), [])];
}

function wholeLines(kind: DiffLine['kind'], text: string): DiffLine[] {
  return text ? markedLines(kind, `${text}\n`, []) : [];
}

/** `edges` are the offsets at which marking starts and stops. Each line of `text` ends in a line break. */
function markedLines(kind: DiffLine['kind'], text: string, edges: number[]): DiffLine[] {
  const lines: string[][] = [[]];
  [0, ...edges].forEach((from, index) => {
    const [first = '', ...rest] = text.slice(from, edges[index]).split('\n');
    lines.at(-1)?.push(first);
    for (const piece of rest) lines.push(index % 2 ? ['', piece] : [piece]);
  });
  return lines.slice(0, -1).map((parts) => ({ kind, parts }));
}
