import type { CompiledSkill } from '../skills/compile-skill.js';

/** Equal for two requests that differ only in case, spacing or punctuation. */
export function requestKey(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s\p{P}]+/gu, '') || text
  );
}

/** The first of each request's copies. */
export function distinctRequests(requests: readonly string[]): string[] {
  const seen = new Set<string>();
  return requests.filter((request) => seen.size < seen.add(requestKey(request)).size);
}

const known = new WeakMap<CompiledSkill, ReadonlySet<string>>();

export function exampleKeys(skill: CompiledSkill): ReadonlySet<string> {
  const keys = known.get(skill) ?? new Set(skill.examples.map(requestKey));
  known.set(skill, keys);
  return keys;
}
