import { createHash } from 'node:crypto';
import { byName } from '../../../core/order.js';
import type { Skill } from '../../../core/skills/skill.js';
import { usageError } from '../../terminal/failure.js';
import { counted } from '../../terminal/format.js';
import type { LabelledRequest } from './read-requests.js';

/** One agent's skills, and the requests to put to it. */
export interface Draw {
  readonly skills: readonly Skill[];
  readonly requests: readonly LabelledRequest[];
}

export interface DrawOptions {
  sample?: number;
  draws?: number;
  seed?: number;
  outOfScope?: number;
}

/** A sample keeps few of the in-scope requests, which all of the no-skill ones would swamp. */
const SAMPLED_NO_SKILL_RATIO = 0.5;

/** Requests for skills that were not drawn are left out: nobody has said that no drawn skill suits them. */
export function* drawsOf(
  all: Draw,
  { sample, draws = 1, seed = 1, outOfScope }: DrawOptions,
): Generator<Draw> {
  if (sample && sample > all.skills.length)
    throw usageError(`--sample ${sample} is more than the ${counted(all.skills.length, 'skill')} given.`);
  const ratio = outOfScope ?? (sample ? SAMPLED_NO_SKILL_RATIO : undefined);
  const noSkill = all.requests.filter((request) => request.skills.length === 0);
  for (let draw = 0; draw < draws; draw++) {
    const salt = `${seed} ${draw}`;
    const skills = sample ? shuffled(all.skills, salt, (skill) => skill.name).slice(0, sample) : all.skills;
    const names = new Set(skills.map((skill) => skill.name));
    const inScope = all.requests
      .map(({ query, skills }) => ({ query, skills: skills.filter((name) => names.has(name)) }))
      .filter((request) => request.skills.length > 0);
    const others =
      ratio === undefined
        ? noSkill
        : shuffled(noSkill, salt, (request) => request.query).slice(0, Math.round(ratio * inScope.length));
    yield { skills, requests: [...inScope, ...others] };
  }
}

/** Ordered by a hash, so a seed draws the same items whatever their order in the files. */
function shuffled<Item>(items: readonly Item[], salt: string, keyOf: (item: Item) => string): Item[] {
  return items
    .map((item) => ({
      item,
      name: createHash('sha256')
        .update(`${salt} ${keyOf(item)}`)
        .digest('hex'),
    }))
    .sort(byName)
    .map(({ item }) => item);
}
