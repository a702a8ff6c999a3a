import type { CompiledSkill } from '../skills/compile-skill.js';
import { requestKey } from '../text/request-key.js';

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
