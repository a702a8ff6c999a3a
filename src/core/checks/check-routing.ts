import type { CompiledSkill } from '../skills/compile-skill.js';
import { requestKey } from '../text/request-key.js';
import { type Candidate, type Finding, groupBy } from './finding.js';
import { closestFirst, spread } from './neighbours.js';
import { checkCounterExamples, checkDropped, checkExamples } from './own-examples.js';
import { distinctRequests, exampleKeys } from './same-request.js';
import { checkTaken } from './taken-requests.js';
import { createTrial } from './trial.js';

/** What one check of one agent may take on. */
export interface Effort {
  readonly candidates: number;
  /** The other skills that are ranked. */
  readonly others: number;
  /** Of each list of the candidates' (examples, counter-examples, removed examples), and of the others' examples. */
  readonly ownRequests: number;
  readonly otherRequests: number;
}

export interface RoutingResult {
  readonly findings: Finding[];
  /** The candidates' own. */
  readonly examples: { tried: number; reached: number };
  /** What was left out to keep within the effort, if anything. */
  readonly sampled?: string;
}

const EXAMPLES_OF_ONE_OTHER = 50;

/**
 * What would change in the routing of an agent that has `otherSkills`, if the candidates went live together.
 * A caller that gave the others without their instructions supplies those of the closest through `inFull`.
 */
export async function checkRouting(
  allCandidates: readonly Candidate[],
  otherSkills: readonly CompiledSkill[],
  effort: Effort,
  inFull = async (closest: CompiledSkill[]) => closest,
): Promise<RoutingResult> {
  const candidates = spread(allCandidates, effort.candidates);
  const lives = candidates.flatMap(({ live }) => live ?? []);
  const nexts = candidates.map(({ next }) => next);
  const visible = otherSkills.filter((skill) => !skill.hostOnly);
  const others = await inFull(closestFirst(visible, [...lives, ...nexts]).slice(0, effort.others));
  const trials = { before: createTrial([...others, ...lives]), after: createTrial([...others, ...nexts]) };

  const shown = candidates.filter(({ next }) => !next.hostOnly);
  const examples = share(shown, effort.ownRequests, ({ next }) => next.examples);
  const counterExamples = share(shown, effort.ownRequests, ({ next }) => next.counterExamples);
  const dropped = share(shown, effort.ownRequests, droppedExamples);
  const findings = sharedDescriptions(shown, others);
  let reached = 0;
  for (const candidate of shown) {
    const own = await checkExamples(candidate, examples.of(candidate), trials);
    reached += own.reached;
    findings.push(
      ...own.findings,
      ...(await checkDropped(candidate, dropped.of(candidate), trials)),
      ...(await checkCounterExamples(candidate, counterExamples.of(candidate), trials)),
    );
  }

  const byName = new Map(shown.map((candidate) => [candidate.next.name, candidate]));
  let tried = 0;
  for (const owner of others) {
    const requests = spread(
      distinctRequests(owner.examples),
      Math.min(EXAMPLES_OF_ONE_OTHER, effort.otherRequests - tried),
    );
    tried += requests.length;
    findings.push(...(await checkTaken(owner, requests, byName, trials)));
  }

  const parts: [number, number, string][] = [
    [candidates.length, allCandidates.length, 'changed skills'],
    [others.length, visible.length, 'other skills (the closest in wording)'],
    [examples.tried, examples.total, 'examples'],
    [counterExamples.tried, counterExamples.total, 'counter-examples'],
    [dropped.tried, dropped.total, 'removed examples'],
    [tried, visible.reduce((sum, skill) => sum + exampleKeys(skill).size, 0), "other skills' examples"],
  ];
  const cut = parts
    .filter(([part, whole]) => part < whole)
    .map(
      ([part, whole, noun]) => `${part.toLocaleString('en-US')} of ${whole.toLocaleString('en-US')} ${noun}`,
    );
  return {
    findings,
    examples: { tried: examples.tried, reached },
    sampled: cut.length > 0 ? `This check was sampled: it tried ${cut.join(', and ')}.` : undefined,
  };
}

/** Divides a number of requests among the candidates, in proportion to their lists. */
function share(
  candidates: readonly Candidate[],
  limit: number,
  listOf: (one: Candidate) => readonly string[],
) {
  const all = candidates.flatMap((owner) =>
    distinctRequests(listOf(owner)).map((request) => ({ owner, request })),
  );
  const lists = new Map(candidates.map((candidate): [Candidate, string[]] => [candidate, []]));
  for (const { owner, request } of spread(all, limit)) lists.get(owner)?.push(request);
  return {
    of: (one: Candidate) => lists.get(one) ?? [],
    tried: Math.min(limit, all.length),
    total: all.length,
  };
}

function droppedExamples({ live, next }: Candidate): string[] {
  const kept = new Set([...next.examples, ...next.counterExamples].map(requestKey));
  return (live?.examples ?? []).filter((example) => !kept.has(requestKey(example)));
}

function sharedDescriptions(candidates: readonly Candidate[], others: readonly CompiledSkill[]): Finding[] {
  const all = [...others.map((next) => ({ live: next, next })), ...candidates];
  const changed = new Set<Candidate>(candidates);
  const keyOf = (skill?: CompiledSkill) => skill && requestKey(skill.description);
  return groupBy<Candidate>(all, ({ next }) => [keyOf(next)]).flatMap(([first, ...rest]) =>
    rest
      .filter((twin) => changed.has(twin))
      .map(({ live, next }) => ({
        code: 'description_shared',
        severity: 'warning',
        isNew: !live || keyOf(live) !== keyOf(first.live),
        skill: next.name,
        otherSkill: first.next.name,
        message: `\`${next.name}\` has the same description as \`${first.next.name}\`.`,
        advice: 'Say in each what sets it apart.',
      })),
  );
}
