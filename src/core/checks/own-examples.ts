import { requestKey } from '../text/request-key.js';
import { type Candidate, type Finding, groupBy, howMany } from './finding.js';
import { exampleKeys } from './same-request.js';
import { isHeavyLoss, isPlainlyLost, type Trials } from './trial.js';

const goes = (first: string | undefined): string =>
  first ? `would go to \`${first}\`` : 'would match no skill';

/** Which of these examples of a skill would miss it, and how many would not. */
export async function checkExamples(
  { live, next }: Candidate,
  examples: readonly string[],
  { before, after }: Trials,
) {
  const listed = new Set(live?.examples);
  const tried = [];
  for (const request of examples) {
    const worked =
      live && listed.has(request) ? (await before(request, live)).first === live.name : undefined;
    const now = await after(request, next);
    const isPlain = now.first !== next.name && (await isPlainlyLost(request, now, after));
    tried.push({ request, worked, now, isPlain });
  }
  const missed = tried.filter(({ now }) => now.first !== next.name);
  const isHeavy = isHeavyLoss(
    missed.filter(({ worked }) => worked).length,
    tried.filter(({ worked }) => worked).length,
  );
  const judged = missed.map(({ request, worked, now, isPlain }) => {
    const isClose = !now.isPreloaded && now.isClose(next.name);
    const isHarm = worked !== false && (isPlain || (worked && isHeavy));
    const severity = isHarm ? 'error' : isClose ? 'note' : 'warning';
    return { request, worked, first: now.first, severity, isShared: now.isListed } as const;
  });
  const findings = groupBy(judged, ({ worked, first, severity, isShared }) => [
    worked,
    first,
    severity,
    isShared,
  ]).map((group): Finding => {
    const [{ worked, first, severity, isShared }] = group;
    const reason = isShared ? ', which lists the same' : severity === 'note' ? ', by a small margin' : '';
    return {
      code: 'example_missed',
      severity,
      isNew: worked !== false,
      skill: next.name,
      otherSkill: first,
      message: `${howMany(group.length, 'example')} of \`${next.name}\` ${goes(first)}${reason}${worked ? ', unlike in the live version' : ''}.`,
      advice: isShared
        ? 'Keep each example on one skill only.'
        : worked
          ? 'Compare with the live version, and put back the words that these requests matched.'
          : `Each example is tried as if it were not listed. Put its key words in the description, or add a second example like it.`,
      requests: group.map(({ request }) => request),
    };
  });
  return { findings, reached: tried.length - missed.length };
}

/** Requests that the live version lists and gets, and this one neither lists nor gets. It may be meant. */
export async function checkDropped(
  { live, next }: Candidate,
  dropped: readonly string[],
  { before, after }: Trials,
) {
  const lost = [];
  for (const request of dropped) {
    const { first } = await after(request);
    if (first !== next.name && (await before(request)).first === live?.name) lost.push({ request, first });
  }
  return groupBy(lost, ({ first }) => [first]).map(
    (group): Finding => ({
      code: 'example_dropped',
      severity: 'warning',
      isNew: true,
      skill: next.name,
      otherSkill: group[0].first,
      message: `${howMany(group.length, 'example')} that this version takes off \`${next.name}\` ${goes(group[0].first)}.`,
      advice: 'If the skill should still answer such requests, put them back.',
      requests: group.map(({ request }) => request),
    }),
  );
}

export async function checkCounterExamples(
  { live, next }: Candidate,
  counterExamples: readonly string[],
  { before, after }: Trials,
): Promise<Finding[]> {
  const [wanted, listed] = [exampleKeys(next), new Set(live?.counterExamples)];
  const wantedBefore = live && exampleKeys(live);
  const hits = [];
  for (const request of counterExamples) {
    const key = requestKey(request);
    const { first, isPreloaded } = await after(request, next);
    const kind = wanted.has(key)
      ? 'both'
      : first !== next.name
        ? undefined
        : isPreloaded
          ? 'preload'
          : 'first';
    if (!kind) continue;
    const was = live && listed.has(request) ? await before(request, live) : undefined;
    const hitBefore = was && was.first === live?.name && (was.isPreloaded || !isPreloaded);
    const isNew = kind === 'both' ? !(was && wantedBefore?.has(key)) : !hitBefore;
    hits.push({ request, kind, isNew } as const);
  }
  return groupBy(hits, ({ kind, isNew }) => [kind, isNew]).map((group) => {
    const [{ kind, isNew }] = group;
    const outcomes = {
      both: 'can also be found among its examples',
      preload: 'would load it at once',
      first: 'would rank it first, though not clearly enough to preload it',
    };
    return {
      code: 'counter_example_hit',
      severity: kind === 'both' && isNew ? 'error' : kind === 'first' ? 'note' : 'warning',
      isNew,
      skill: next.name,
      message: `${howMany(group.length, 'counter-example')} of \`${next.name}\` ${outcomes[kind]}.`,
      advice:
        kind === 'both'
          ? 'Keep each request in one list only.'
          : 'Each is tried as if it were not listed. Add a second counter-example like it, or make it an example of the skill that should answer.',
      requests: group.map(({ request }) => request),
    };
  });
}
