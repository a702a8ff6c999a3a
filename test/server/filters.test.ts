import { expect, it, onTestFinished } from 'vitest';
import { startRegistry } from '../support/registry.js';

async function withSkills(...names: string[]) {
  const registry = await startRegistry();
  onTestFinished(() => registry.close());
  const ids: string[] = [];
  for (const name of names)
    ids.push(
      (await registry.admin.skills.create({ name, description: 'A topic.', instructions: 'Help.' })).id,
    );
  return { registry, admin: registry.admin, ids };
}

it('searches the audit log by part of a name, in any letter case', async () => {
  const { registry, admin } = await withSkills('refunds', 'gift-cards');
  await registry.key('editor', 'Émile Roy');
  const found = async (q: string) => [
    ...new Set((await admin.audit.list({ q })).data.map(({ target_name }) => target_name)),
  ];
  expect(await found('REFUND')).toEqual(['refunds']);
  expect(await found('émile')).toEqual(['Émile Roy']);
  expect(await found('gift_cards')).toEqual([]);
});

it('lists skills by id, and no more than the role may see', async () => {
  const { registry, admin, ids } = await withSkills('one', 'two', 'three');
  for (const id of ids.slice(0, 2)) await admin.skills.publish(id);
  const names = async (client: typeof admin) =>
    (await client.skills.list({ ids: ids.slice(1).join() })).data.map(({ name }) => name);
  expect(await names(admin)).toEqual(['two', 'three']);
  expect(await names(await registry.as('reader'))).toEqual(['two']);
  await expect(admin.skills.list({ ids: Array(51).fill(ids[0]).join() })).rejects.toThrow('1 to 50 ids');
});
