import { byName } from '../names.js';
import { createSkillIndex } from '../search/skill-index.js';
import type { CompiledSkill } from '../skills/compile-skill.js';
import { distinctRequests, exampleKeys, requestKey } from './same-request.js';

/** Where a request would go. */
export interface Landing {
  /** The first in the ranking, unless even that shares only stray pieces of words. */
  readonly first?: string;
  readonly isPreloaded: boolean;
  /** Whether the first skill has this very request among its examples. */
  readonly isListed: boolean;
  /** Whether this skill scores near enough to the first that a model would weigh both. */
  isClose(name: string): boolean;
}

/** Ranks a request as if `heldOutOf` did not list it, so that it cannot pass by matching itself. */
export type Trial = (request: string, heldOutOf?: CompiledSkill) => Promise<Landing>;

const STRAY_SCORE = 0.05;
const CLOSE_SHARE = 0.5;

export function createTrial(skills: readonly CompiledSkill[]): Trial {
  // A second copy of a request would vouch for the first.
  const distinct = skills
    .filter((skill) => !skill.hostOnly)
    .map((skill) => ({ ...skill, examples: distinctRequests(skill.examples), counterExamples: distinctRequests(skill.counterExamples) }));
  const index = createSkillIndex(distinct.sort(byName));
  return async (request, heldOutOf) => {
    const withoutExample = heldOutOf && { skill: heldOutOf.name, text: request };
    const { ranked, clear } = await index.rank(request, { limit: 5, withoutExample });
    const best = ranked[0]?.score ?? 0;
    const bar = Math.max(STRAY_SCORE, CLOSE_SHARE * best);
    const first = clear ?? (best >= STRAY_SCORE ? ranked[0]?.skill : undefined);
    return {
      first: first?.name,
      isListed: first !== undefined && exampleKeys(first).has(requestKey(request)),
      isPreloaded: clear !== undefined,
      isClose: (name) => ranked.some(({ skill, score }) => skill.name === name && score >= bar),
    };
  };
}

/** An agent as it is now, and as it would be. */
export interface Trials {
  readonly before: Trial;
  readonly after: Trial;
}

/** Whether another skill would get an example beyond doubt: it lists it too, or preloads on it as it stands. */
export async function isPlainlyLost(request: string, heldOut: Landing, trial: Trial): Promise<boolean> {
  if (heldOut.isListed || !heldOut.isPreloaded) return heldOut.isListed;
  const { first, isPreloaded } = await trial(request);
  return isPreloaded && first === heldOut.first;
}

/** One example can tip over on any edit. Several, and most of those that worked, do not. */
export function isHeavyLoss(lost: number, working: number): boolean {
  return lost >= 3 && lost > working / 2;
}
