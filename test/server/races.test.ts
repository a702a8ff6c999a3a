// Two processes get a few requests at once. Their answers and the state that they leave must be what the
// model gives for some order of those requests.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Client } from '../../src/client/index.js';
import { draw } from '../support/random.js';
import { startRegistry, type TestRegistry } from '../support/registry.js';
import { all, publishedSkill, refs } from './helpers.js';

type Which = 'a' | 'b';
type Step = { verb: 'save' | 'saveIfUnchanged' | 'publish' | 'attach' | 'delete'; on: Which };

/** Both skills are published, and `b` has a draft that takes the name of `a`. */
function initialModel(attached: Which[]) {
  const skill = { texts: ['one'], active: 1, isDeleted: false, isTouched: false };
  return { a: { ...skill }, b: { ...skill, texts: ['one', 'one'] }, attached };
}
type Model = ReturnType<typeof initialModel>;

function apply(model: Model, { verb, on }: Step, text: string): string | number {
  const skill = model[on];
  const hasOther = model.attached.includes(on === 'a' ? 'b' : 'a');
  const isAttached = model.attached.includes(on);
  if (skill.isDeleted) return verb === 'attach' ? 'unknown_id' : 'skill_not_found';
  switch (verb) {
    case 'attach':
      if (isAttached) return 'ok';
      if (hasOther && model.b.active > 1) return 'duplicate_skill_name';
      model.attached = [...model.attached, on];
      return 'ok';
    case 'delete':
      if (isAttached) return 'still_referenced';
      skill.isDeleted = true;
      return 'ok';
    case 'publish':
      if (on === 'b' && isAttached && hasOther) return 'duplicate_skill_name';
      skill.isTouched ||= skill.active !== skill.texts.length;
      skill.active = skill.texts.length;
      return skill.active;
    default:
      if (verb === 'saveIfUnchanged' && skill.isTouched) return 'precondition_failed';
      skill.isTouched = true;
      skill.texts = [...skill.texts, text];
      return skill.texts.length;
  }
}

function orders(indexes: number[]): number[][] {
  if (indexes.length === 0) return [[]];
  return indexes.flatMap((first) =>
    orders(indexes.filter((one) => one !== first)).map((rest) => [first, ...rest]),
  );
}

function predict(attached: Which[], steps: Step[]) {
  return orders([...steps.keys()]).map((order) => {
    const model = initialModel(attached);
    const answers = [];
    for (const index of order) answers[index] = apply(model, steps[index], `text ${index}`);
    const seen = ({ texts, active, isDeleted }: Model['a']) => (isDeleted ? 'deleted' : { texts, active });
    return { answers, a: seen(model.a), b: seen(model.b), attached: model.attached };
  });
}

let registry: TestRegistry;
let replicas: Client[];
let rounds = 0;
beforeAll(async () => {
  registry = await startRegistry();
  replicas = (await Promise.all([registry.spawnReplica(), registry.spawnReplica()])).map(
    ({ admin }) => admin,
  );
});
afterAll(() => registry.close());

async function race(attached: Which[], steps: Step[]) {
  const { admin } = registry;
  const name = `round-${rounds++}`;
  const { id } = await publishedSkill(admin, `${name}-b`);
  const skills = { a: await publishedSkill(admin, name), b: await admin.skills.update(id, { name }) };
  const agent = await admin.agents.create({ name, skills: refs(...attached.map((which) => skills[which])) });

  async function send(client: Client, { verb, on }: Step, instructions: string) {
    const { id, etag } = skills[on];
    if (verb === 'attach')
      return client.agents.addSkills(agent.id, { skills: refs({ id }) }).then(() => 'ok');
    if (verb === 'delete') return client.skills.delete(id).then(() => 'ok');
    if (verb === 'publish') return (await client.skills.publish(id)).active.number;
    const ifMatch = verb === 'saveIfUnchanged' ? etag : undefined;
    return (await client.skills.update(id, { instructions }, { ifMatch })).latest.number;
  }
  const answers = await Promise.all(
    steps.map((step, index) =>
      send(replicas[(index + rounds) % 2], step, `text ${index}`).catch(({ code }) => code),
    ),
  );

  async function seen({ id }: { id: string }) {
    const skill = await admin.skills.find(id);
    if (!skill) return 'deleted';
    const versions = (await all((page) => admin.skills.versions(id, page))).reverse();
    return { texts: versions.map(({ instructions }) => instructions), active: skill.active.number };
  }
  const { draft } = await admin.agents.get(agent.id);
  return {
    answers,
    a: await seen(skills.a),
    b: await seen(skills.b),
    attached: draft.skills.map(({ skill_id }) => (skill_id === id ? 'b' : 'a')),
  };
}

const stepsOf = (...lines: string[]) =>
  lines.map((line) => line.split(' ')).map(([verb, on]) => ({ verb, on }) as Step);
const anyStep = fc.record<Step>({
  verb: fc.constantFrom('save', 'saveIfUnchanged', 'publish', 'attach', 'delete'),
  on: fc.constantFrom('a', 'b'),
});
const shuffled = (steps: Step[]) => fc.shuffledSubarray(steps, { minLength: steps.length });

test.each([
  [
    'save against save',
    fc.constant([]),
    shuffled(stepsOf('save a', 'save a', 'saveIfUnchanged a', 'saveIfUnchanged a')),
  ],
  ['attach against delete', fc.constant([]), shuffled(stepsOf('attach a', 'delete a'))],
  ['rename against attach', fc.constant(['b']), shuffled(stepsOf('publish b', 'attach a'))],
  ['any five requests', fc.subarray(['a', 'b']), fc.array(anyStep, { minLength: 5, maxLength: 5 })],
])('%s, across two replicas, ends as some order of them would', async (_, anyAttached, anySteps) => {
  for (const [attached, steps] of draw(fc.tuple(anyAttached, anySteps), 12)) {
    const outcome = await race(attached, steps);
    const isPossible = predict(attached, steps).some((predicted) => isDeepStrictEqual(predicted, outcome));
    expect(isPossible, JSON.stringify({ attached, steps, outcome })).toBe(true);
  }
});
