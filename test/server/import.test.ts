import { beforeEach, expect, test } from 'vitest';
import { failure, publishText, skill, useRegistry } from './helpers.js';

const registry = useRegistry();
let ci;
let lead;
beforeEach(async () => {
  ci = await registry.as('publisher', 'ci');
  lead = await registry.as('publisher', 'support lead');
});

const run = (instructions, flags = {}) =>
  ci.skills.import({ ...skill('refunds', { instructions }), ...flags });
const publish = { publish: true };

async function expectConflict(call, words) {
  const before = await ci.sync.revision();
  expect(await failure(call())).toMatchObject({
    status: 409,
    code: 'import_conflict',
    detail: expect.stringMatching(words),
  });
  expect(await ci.sync.revision()).toEqual(before);
}

async function rolledBack() {
  const { id } = await run('one', publish);
  await run('bad', publish);
  await lead.skills.rollback(id);
  return id;
}

test('creates, updates, and writes nothing when repeated', async () => {
  expect(await run('one')).toMatchObject({ outcome: 'created', published: false, active: null });
  expect(await run('one', publish)).toMatchObject({ outcome: 'unchanged', published: true, dirty: false });
  expect(await run('two', publish)).toMatchObject({ outcome: 'updated', active: { number: 2 } });
  const before = await ci.sync.revision();
  expect(await run('two', publish)).toMatchObject({ outcome: 'unchanged', published: false });
  expect(await ci.sync.revision()).toEqual(before);
});

test('jobs that race make one skill', async () => {
  const results = await Promise.all(Array.from({ length: 8 }, () => run('one', publish)));
  expect(results.filter(({ outcome }) => outcome === 'created')).toHaveLength(1);
  expect(new Set(results.map(({ id }) => id)).size).toBe(1);
});

test('refuses to overwrite an edit, whether or not the folder changed', async () => {
  const { id } = await run('one');
  await lead.skills.update(id, { instructions: 'edited' });
  await expectConflict(() => run('one'), /edited.*support lead saved version 2/);
  await expectConflict(() => run('two'), /edited/);
  expect((await run('two', { force: true })).latest.number).toBe(3);
  expect((await run('three')).outcome).toBe('updated');
});

test('takes up again once the folder equals the edit', async () => {
  const { id } = await run('one', publish);
  await publishText(lead, id, 'edited');
  expect((await run('edited', publish)).outcome).toBe('unchanged');
  expect((await run('next', publish)).outcome).toBe('updated');
});

test('adopts a skill that it never imported only if they are equal', async () => {
  const { id } = await lead.skills.create(skill());
  await expectConflict(() => run('two'), /never imported.*support lead/);
  expect(await run('one')).toMatchObject({ id, outcome: 'unchanged' });
  expect(await run('two')).toMatchObject({ id, outcome: 'updated' });
});

test('does not undo a rollback, even after a run without publish', async () => {
  await rolledBack();
  expect(await run('bad')).toMatchObject({ outcome: 'unchanged', warnings: [{ code: 'rolled_back_text' }] });
  await expectConflict(() => run('bad', publish), /support lead rolled back version 2/);
  await expectConflict(() => run('bad, and more', publish), /rolled back since/);
  expect(await run('bad', { ...publish, force: true })).toMatchObject({
    active: { instructions: 'bad' },
    warnings: [{ code: 'rolled_back_text' }],
  });
  expect((await run('next', publish)).published).toBe(true);
});

test('takes up again once the folder is reverted too', async () => {
  await rolledBack();
  expect(await run('one', publish)).toMatchObject({ dirty: false, active: { instructions: 'one' } });
  expect((await run('good', publish)).published).toBe(true);
  await expectConflict(() => run('bad', publish), /rolled back/);
});

test('does not bring back a renamed skill as a duplicate', async () => {
  const { id } = await run('one', publish);
  await lead.skills.update(id, { name: 'returns' });
  await lead.skills.publish(id);
  await expectConflict(() => run('one'), /renamed to "returns".*support lead/);
  expect(await ci.skills.import(skill('returns', { description: 'Load for refunds.' }))).toMatchObject({
    id,
  });
  await expectConflict(() => run('one'), /renamed/);
  expect(await run('one', { force: true })).toMatchObject({ id, name: 'refunds' });
});

test('does not bring back a deleted skill without force', async () => {
  const { id } = await run('one');
  await lead.skills.delete(id);
  await expectConflict(() => run('one'), /deleted by support lead/);
  expect((await run('one', { force: true })).outcome).toBe('created');
  expect((await run('one')).outcome).toBe('unchanged');
});

test('lists the ids behind an ambiguous name, even with force', async () => {
  const ids = [(await lead.skills.create(skill())).id, (await lead.skills.create(skill())).id];
  const error = await failure(run('one', { force: true }));
  expect(error.code).toBe('ambiguous_name');
  expect(error.ids.toSorted()).toEqual(ids.toSorted());
});

test('saves nothing when the publish is refused', async () => {
  expect((await failure(run('one', { ...publish, tools: ['pay'] }))).code).toBe('tool_not_granted');
  const editor = await registry.as('editor');
  expect((await failure(editor.skills.import({ ...skill(), ...publish }))).status).toBe(403);
  expect((await ci.skills.list()).data).toEqual([]);
});

test("an admin's unchanged import leaves a revoked grant revoked", async () => {
  const input = { ...skill('refunds', { tools: ['pay'] }), ...publish };
  const { id } = await registry.admin.skills.import(input);
  await registry.admin.skills.grantTools(id, []);
  expect((await registry.admin.skills.import(input)).granted_tools).toEqual([]);
});
