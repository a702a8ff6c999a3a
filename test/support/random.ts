import fc from 'fast-check';

/** Repeatable draws. `SKILLCUE_TEST_SEED` gives other ones. */
export const SEED = Number(process.env.SKILLCUE_TEST_SEED ?? 1);

export const draw = <Value>(arbitrary: fc.Arbitrary<Value>, count: number, seed = SEED) =>
  fc.sample(arbitrary, { seed, numRuns: count, unbiased: true });
