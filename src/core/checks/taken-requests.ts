import type { CompiledSkill } from '../skills/compile-skill.js';
import { type Candidate, type Finding, groupBy, howMany } from './finding.js';
import { isHeavyLoss, isPlainlyLost, type Trials } from './trial.js';

/** Which of `owner`'s examples would go to one of the candidates, given by name. */
export async function checkTaken(
  owner: CompiledSkill,
  examples: readonly string[],
  candidates: ReadonlyMap<string, Candidate>,
  { before, after }: Trials,
): Promise<Finding[]> {
  const taken = [];
  let kept = 0;
  for (const request of examples) {
    const now = await after(request, owner);
    if (now.first === owner.name) kept++;
    const taker = candidates.get(now.first ?? '');
    if (!taker) continue;
    const was = await before(request, owner);
    const worked = was.first === owner.name;
    const hadIt = taker.live !== undefined && was.first === taker.live.name;
    // A request that already went astray elsewhere, and is still in doubt, is no loss.
    if (!worked && !hadIt && !now.isPreloaded && !now.isListed) continue;
    const isNew = !hadIt || (now.isPreloaded && !was.isPreloaded) || (now.isListed && !was.isListed);
    const isPlain = await isPlainlyLost(request, now, after);
    taken.push({
      request,
      name: taker.next.name,
      isNew,
      isLost: worked || (isNew && now.isPreloaded),
      isPlain,
      isPreloaded: now.isPreloaded,
    });
  }
  const working = kept + taken.filter(({ isLost }) => isLost).length;

  return groupBy(taken, ({ name, isNew }) => [name, isNew]).map((group) => {
    const [{ name, isNew }] = group;
    const isHarm =
      group.some(({ isPlain }) => isPlain) ||
      isHeavyLoss(group.filter(({ isLost }) => isLost).length, working);
    const isOldAndClose = !isNew && !group.some(({ isPreloaded }) => isPreloaded);
    return {
      code: 'takes_requests',
      severity: isNew && isHarm ? 'error' : isOldAndClose ? 'note' : 'warning',
      isNew,
      skill: name,
      otherSkill: owner.name,
      message: `\`${name}\` ${isNew ? 'now' : 'still'} takes ${howMany(group.length, 'request')} from \`${owner.name}\`.`,
      advice: `Narrow the description and examples of \`${name}\`, or add these requests to its counter-examples. If it should have them, take them off \`${owner.name}\` and publish both.`,
      requests: group.map(({ request }) => request),
    };
  });
}
