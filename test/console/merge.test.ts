import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diffLines } from '../../console/src/ui/diff-lines.js';
import { merge } from '../../console/src/ui/merge.js';

const RUNS = { seed: 1, numRuns: 1000 };
const text = fc.string({
  unit: fc.constantFrom('a', 'b ', 'refund', '\n', '\n', '\r\n', '😀'),
  maxLength: 30,
});

it('shows a diff from which both texts can be read back', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = diffLines(before, after);
      const without = (other: string) =>
        lines
          .filter(({ kind }) => kind !== other)
          .map(({ parts }) => parts.join(''))
          .join('\n');
      expect([without('added'), without('removed')]).toEqual([before, after]);
    }),
    RUNS,
  );
});

it('marks the words that changed', () => {
  expect(diffLines('Refund within 30 days.', 'Refund within 45 days.')).toEqual([
    { kind: 'removed', parts: ['Refund within ', '30', ' days.'] },
    { kind: 'added', parts: ['Refund within ', '45', ' days.'] },
  ]);
});

it('gives the one change when only one side made it, or both made the same', () => {
  fc.assert(
    fc.property(text, text, (base, changed) => {
      const clean = { value: changed, clashed: false };
      expect(merge({ base, mine: changed, theirs: base }, 'theirs')).toEqual(clean);
      expect(merge({ base, mine: base, theirs: changed }, 'mine')).toEqual(clean);
      expect(merge({ base, mine: changed, theirs: changed }, 'mine')).toEqual(clean);
    }),
    RUNS,
  );
});

it('never drops a new line of either side without saying that they clashed', () => {
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', 'change', 'add'), {
    minLength: 8,
    maxLength: 8,
  });
  const apply = (plan: string[], who: string) =>
    plan.flatMap(
      (edit, step) =>
        ({
          keep: [`Step ${step}`],
          drop: [],
          change: [`${who} ${step}`],
          add: [`Step ${step}`, `${who} ${step}`],
        })[edit],
    );
  fc.assert(
    fc.property(edits, edits, (myPlan, theirPlan) => {
      const [base, mine, theirs] = [
        apply(Array(8).fill('keep'), ''),
        apply(myPlan, 'Mine'),
        apply(theirPlan, 'Ours'),
      ];
      const { value, clashed } = merge(
        { base: base.join('\n'), mine: mine.join('\n'), theirs: theirs.join('\n') },
        'mine',
      );
      const wanted = [...mine, ...(clashed ? [] : theirs)].filter((line) => !base.includes(line));
      expect(String(value).split('\n')).toEqual(expect.arrayContaining(wanted));
    }),
    RUNS,
  );
});

it('lets the user choose only where both changed the same lines', () => {
  const versions = {
    base: 'Greet.\n\n30 days.\n\nBye.',
    mine: 'Greet warmly.\n\n45 days.\n\nBye.',
    theirs: 'Greet.\n\n60 days.\n\nThank them.',
  };
  expect(merge(versions, 'mine')).toEqual({
    value: 'Greet warmly.\n\n45 days.\n\nThank them.',
    clashed: true,
  });
  expect(merge(versions, 'theirs').value).toBe('Greet warmly.\n\n60 days.\n\nThank them.');
});

it("keeps both sides' additions to a list, and both sides' removals", () => {
  const versions = {
    base: ['a', 'b', 'c'],
    mine: ['b', 'c', 'mine', 'both'],
    theirs: ['a', 'c', 'both', 'theirs'],
  };
  expect(merge(versions, 'mine')).toEqual({ value: ['c', 'mine', 'both', 'theirs'], clashed: false });
});

it.each([
  ['ab', 'ba', 'abc', 'bac', false],
  ['ab', 'abc', 'ba', 'bac', false],
  ['ab', 'xab', 'abc', 'xabc', false],
  ['abc', 'bac', 'acb', 'bac', true],
])(
  'keeps the order of a list: %s, changed to %s and to %s, gives %s',
  (base, mine, theirs, value, clashed) => {
    const versions = { base: [...base], mine: [...mine], theirs: [...theirs] };
    expect(merge(versions, 'mine')).toEqual({ value: [...value], clashed });
  },
);

it('keeps one file for a path, and asks when both changed it beyond merging', () => {
  const files = (content?: object) => (content ? [{ path: 'fees.md', ...content }] : []);
  for (const [base, mine, theirs] of [
    [{ text: '5' }, { text: '6' }, { text: '7' }],
    [{ text: '5' }, { text: '6' }, undefined],
    [{ text: '5' }, undefined, { text: '7' }],
    [undefined, { text: '6' }, { text: '7' }],
    [{ sha256: 'a' }, { base64: 'AA==' }, { sha256: 'b' }],
  ]) {
    const versions = { base: files(base), mine: files(mine), theirs: files(theirs) };
    for (const side of ['mine', 'theirs'] as const)
      expect(merge(versions, side)).toEqual({ value: versions[side], clashed: true });
  }
});

it('marks whole numbers, zeros included', () => {
  expect(diffLines('Up to 1030 or 30 days.', 'Up to 1060 or 60 days.')[1].parts).toEqual([
    'Up to ',
    '1060',
    ' or ',
    '60',
    ' days.',
  ]);
});

it("keeps a colleague's paragraph that is next to the one that clashed", () => {
  const versions = {
    base: '30 days.\n\nSay goodbye.',
    mine: '45 days.\n\nSay goodbye.',
    theirs: '60 days.\n\nThank them.',
  };
  expect(merge(versions, 'mine')).toEqual({ value: '45 days.\n\nThank them.', clashed: true });
});
