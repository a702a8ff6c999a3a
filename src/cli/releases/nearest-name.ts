/** The share of letter pairs that two names must have in common for one to be a guess at the other. */
const LEAST_LIKENESS = 0.45;

/** The one name that `typed` most probably meant, if any is close. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const wanted = letterPairs(typed.slice(0, 100));
  let best: { name?: string; likeness: number } = { likeness: LEAST_LIKENESS };
  for (const name of names) {
    const own = letterPairs(name);
    const likeness = (2 * [...own].filter((pair) => wanted.has(pair)).length) / (own.size + wanted.size);
    if (likeness > best.likeness) best = { name, likeness };
  }
  return best.name;
}

/** To follow a sentence. */
export function didYouMean(guess: string | undefined): string {
  return guess ? ` Did you mean ${guess}?` : '';
}

function letterPairs(name: string): Set<string> {
  const letters = `-${name.toLowerCase().replace(/[\s_]/g, '-')}-`;
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}
