import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createOrganization } from '../../src/server/organizations/maintenance.js';
import { startRegistry } from '../support/registry.js';
import { failure, publishedAgent, publishedSkill, refs, request, skill, useRegistry } from './helpers.js';

const registry = useRegistry();
const ROLES = ['reader', 'worker', 'editor', 'publisher', 'admin'] as const;

/** Written out apart from the route table, so that a slip there shows. */
function leastRole(line: string) {
  if (/\/keys|granted-tools|restore/.test(line)) return 'admin';
  if (/^DELETE|publish|activate|rollback/.test(line)) return 'publisher';
  if (/audit/.test(line)) return 'editor';
  return /^GET|\/sync\//.test(line) ? 'reader' : 'editor';
}

async function keyedRoutes() {
  const { paths } = await registry.admin.openapi();
  return Object.entries(paths)
    .flatMap(([path, methods]) => Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`))
    .filter((line) => line.includes(' /v1/'));
}

/** One of each thing, published, with an unpublished change on top that holds the word "secret". */
async function seed() {
  const { admin } = registry;
  const live = await publishedSkill(admin, 'live', { files: [{ path: 'a.md', text: 'public' }] });
  const fields = { description: 'secret', instructions: 'secret', note: 'secret', tools: ['secret'] };
  const files = [{ path: 'secret.md', text: 'secret' }];
  const draft = await admin.skills.update(live.id, { name: 'secret', ...fields, files });
  const hidden = await admin.skills.create(skill('secret-skill', fields));
  const block = await admin.promptBlocks.create({ name: 'tone', content: 'public' });
  await admin.promptBlocks.publish(block.id);
  const blockDraft = await admin.promptBlocks.update(block.id, { name: 'secret', content: 'secret' });
  const agent = await publishedAgent(admin, [live, hidden]);
  await admin.agents.updateDraft(agent.id, {
    system_prompt: 'secret',
    prompt_blocks: [{ block_id: block.id }],
  });
  const hiddenAgent = await admin.agents.create({ name: 'secret-agent', skills: refs(live) });
  const digests = [live, draft].map(({ latest }) => latest.files[0].sha256);
  const ids = [...[live, hidden, block, agent, hiddenAgent].map(({ id }) => id), ...digests];
  const versionIds = [live, draft, hidden, blockDraft].map(({ latest }) => latest.id);
  return { live, agent, ids, digests, versionIds };
}

/** Every read that the API offers, on everything that `seed` made. */
async function readEverything(
  adminKey: string,
  { ids, digests, versionIds }: Awaited<ReturnType<typeof seed>>,
) {
  const lines = (await keyedRoutes())
    .filter((line) => line.startsWith('GET'))
    .flatMap((line) => ids.map((id) => line.replace('{id}', id)))
    .flatMap((line) => ['2', ...versionIds].map((version) => line.replace('{version}', version)));
  const as = { url: registry.url, adminKey };
  const answers = [];
  for (const line of new Set(lines)) answers.push(await request(as, line));
  for (const id of versionIds) answers.push(await request(as, 'POST /v1/sync/versions', { ids: [id] }));
  for (const one of digests) answers.push(await request(as, 'POST /v1/sync/files', { sha256: [one] }));
  return answers;
}

test('every route needs a key, and its least role', async () => {
  const lines = await keyedRoutes();
  expect(lines.length).toBeGreaterThan(40);
  for (const [rank, role] of ROLES.entries()) {
    const as = { url: registry.url, adminKey: await registry.key(role) };
    for (const line of lines) {
      const { status } = await request(as, line.replace(/\{\w+\}/g, 'x'));
      expect([role, line, status === 403]).toEqual([role, line, rank < ROLES.indexOf(leastRole(line))]);
      expect(status).toBeLessThan(500);
    }
  }
  for (const line of lines) {
    const answer = await request(registry, line, undefined, { authorization: '' });
    expect([answer.json.code, answer.headers.get('www-authenticate')]).toEqual(['missing_key', 'Bearer']);
  }
});

test.each(['reader', 'worker'] as const)('a %s sees no unpublished text by any route', async (role) => {
  const seeded = await seed();
  const key = await registry.key(role);
  const leaks = (answers) => answers.map(({ text }) => text).filter((text) => text.includes('secret'));
  expect(leaks(await readEverything(registry.adminKey, seeded)).length).toBeGreaterThan(15);
  expect(leaks(await readEverything(key, seeded))).toEqual([]);

  const reader = registry.client({ apiKey: key });
  const { active } = seeded.live;
  expect(await reader.skills.get(seeded.live.id)).toMatchObject({
    name: 'live',
    latest: active,
    dirty: false,
  });
  expect((await reader.skills.list({ name: 'secret' })).data).toEqual([]);
  expect((await reader.skills.list({ name: 'live' })).data).toHaveLength(1);
  expect((await failure(reader.skills.list({ deleted: true }))).status).toBe(403);
});

test("an organization can neither read nor change another's", async () => {
  const seeded = await seed();
  const { adminKey } = await createOrganization(registry.dataDir, 'other');
  const before = await registry.admin.sync.revision();
  for (const { status, text } of await readEverything(adminKey, seeded)) {
    expect(text).not.toMatch(/secret|public|support/);
    if (status === 200) for (const id of seeded.ids) expect(text).not.toContain(id);
  }
  const bodies = {
    activate: { version_id: seeded.versionIds[0] },
    skills: { skills: [] },
    'granted-tools': { granted_tools: [] },
  };
  const ids = [...seeded.ids, (await registry.admin.me()).key.id];
  for (const line of (await keyedRoutes()).filter((line) => /^(?!GET).*\{id\}/.test(line))) {
    for (const id of ids) {
      const body = bodies[line.split('/').at(-1)];
      expect((await request({ ...registry, adminKey }, line.replace('{id}', id), body)).status).toBe(404);
    }
  }
  const other = registry.client({ apiKey: adminKey });
  expect((await failure(other.agents.create({ name: 'support', skills: refs(seeded.live) }))).status).toBe(
    422,
  );
  const files = [{ path: 'taken.md', sha256: seeded.digests[0] }];
  expect((await failure(other.skills.create(skill('thief', { files })))).status).toBe(422);
  expect((await other.skills.import(skill('live'))).outcome).toBe('created');
  await other.agents.create({ name: 'support' });
  expect(await registry.admin.sync.revision()).toEqual(before);
});

test('a revoked key stops at once, and the last admin key cannot be revoked', async () => {
  const { keys, me } = registry.admin;
  const own = (await me()).key;
  expect(await failure(keys.revoke(own.id))).toMatchObject({ status: 409, code: 'last_admin_key' });
  const second = await registry.as('admin', 'second');
  await keys.revoke(own.id);
  expect(await failure(me())).toMatchObject({ status: 401, code: 'key_revoked' });
  expect((await failure(second.keys.revoke((await second.me()).key.id))).code).toBe('last_admin_key');
  expect((await second.keys.list()).data).toMatchObject([
    { revoked_at: expect.any(String) },
    { revoked_at: null },
  ]);
});

test('keys reach neither the log nor the database', async () => {
  const lines: string[] = [];
  const logged = await startRegistry({ logLevel: 'info', log: { write: (line) => lines.push(line) } });
  onTestFinished(logged.close);
  const secrets = [logged.adminKey, await logged.key('editor')];
  await request(logged, `DELETE /v1/keys/${secrets[1]}`);
  const { json } = await request(logged, `GET /v1/skills?key=${secrets[1]}`);
  expect(JSON.parse(lines.at(-1))).toMatchObject({
    request_id: json.request_id,
    route: '/v1/skills',
    status: 422,
  });
  let stored = lines.join('');
  for (const file of await readdir(logged.dataDir))
    stored += await readFile(join(logged.dataDir, file), 'latin1');
  for (const secret of secrets) expect(stored.includes(secret)).toBe(false);
});
