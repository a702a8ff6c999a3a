import { byName } from '../../../core/order.js';
import type { Outcome } from './outcomes.js';

interface Figure {
  readonly meaning: string;
  readonly needsModel?: true;
  /** Which requests count, and which of those went right. */
  among(outcome: Outcome): boolean;
  isRight(outcome: Outcome): boolean;
}

const inScope = ({ skills }: Outcome): boolean => skills.length > 0;
const suits = ({ skills }: Outcome, name: string | undefined): boolean => skills.includes(name ?? '');

export const FIGURES = {
  'recall@1': {
    meaning: 'of in-scope requests rank a right skill first',
    among: inScope,
    isRight: (outcome) => suits(outcome, outcome.ranked[0]),
  },
  'recall@5': {
    meaning: 'of in-scope requests rank one in the first five',
    among: inScope,
    isRight: (outcome) => outcome.ranked.some((name) => suits(outcome, name)),
  },
  'preload-precision': {
    meaning: 'of preloads are right, counting those on no-skill requests as wrong',
    among: ({ preloaded }) => preloaded !== undefined,
    isRight: (outcome) => suits(outcome, outcome.preloaded),
  },
  'preload-coverage': {
    meaning: 'of in-scope requests preload a right skill',
    among: inScope,
    isRight: (outcome) => suits(outcome, outcome.preloaded),
  },
  'model-recall': {
    meaning: 'of in-scope requests have the model load a right skill first',
    needsModel: true,
    among: inScope,
    isRight: (outcome) => suits(outcome, outcome.loaded),
  },
  'model-precision': {
    meaning: "of the model's first loads are right",
    needsModel: true,
    among: ({ loaded }) => loaded !== undefined,
    isRight: (outcome) => suits(outcome, outcome.loaded),
  },
} satisfies Record<string, Figure>;
export type FigureName = keyof typeof FIGURES;

export function figureNames(hasModel: boolean): FigureName[] {
  return (Object.keys(FIGURES) as FigureName[]).filter(
    (name) => hasModel || !('needsModel' in FIGURES[name]),
  );
}

/** `percent` is the mean over the draws that have anything to count, and null if none has. */
export function measure(name: FigureName, draws: readonly (readonly Outcome[])[]) {
  const { among, isRight }: Figure = FIGURES[name];
  const counts = draws
    .map((outcomes) => outcomes.filter(among))
    .filter((counted) => counted.length > 0)
    .map((counted) => ({ right: counted.filter(isRight).length, of: counted.length }));
  const percents = counts.map(({ right, of }) => (100 * right) / of);
  const orNull = (value: number): number | null => (counts.length > 0 ? value : null);
  return {
    percent: orNull(sum(percents) / counts.length),
    lowest: orNull(Math.min(...percents)),
    highest: orNull(Math.max(...percents)),
    right: sum(counts.map(({ right }) => right)),
    of: sum(counts.map(({ of }) => of)),
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Most frequent first. The ranker always has a first choice, so for a no-skill request only a preload is wrong. */
export function confusions(outcomes: readonly Outcome[], hasModel: boolean) {
  const pairs = new Map<string, { expected: string | null; got: string | null; requests: string[] }>();
  for (const outcome of outcomes) {
    const got = hasModel ? outcome.loaded : inScope(outcome) ? outcome.ranked[0] : outcome.preloaded;
    const [expected] = outcome.skills;
    if (got === expected || suits(outcome, got)) continue;
    const key = [expected, got].join(' ');
    const pair = pairs.get(key) ?? { expected: expected ?? null, got: got ?? null, requests: [] };
    pairs.set(key, pair);
    pair.requests.push(outcome.query);
  }
  return [...pairs]
    .sort(
      ([a, one], [b, other]) =>
        other.requests.length - one.requests.length || byName({ name: a }, { name: b }),
    )
    .map(([, { expected, got, requests }]) => ({
      expected,
      got,
      count: requests.length,
      requests: [...new Set(requests)],
    }));
}
