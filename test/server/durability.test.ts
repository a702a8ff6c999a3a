import { join } from 'node:path';
import Sqlite from 'libsql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/server/index.js';
import {
  createOrganization,
  listOrganizations,
  recoverAdminKey,
} from '../../src/server/organizations/maintenance.js';
import { all, failure, request, runProgram, skill, useRegistry } from './helpers.js';

const registry = useRegistry();

function execute(statement: string) {
  const sqlite = new Sqlite(join(registry.dataDir, 'skillcue.db'));
  sqlite.exec(statement);
  sqlite.close();
}

async function serveInChild(dataDir: string) {
  const child = runProgram(
    `import { startServer } from 'skillcue/server';
     const { DIR: dataDir, KEY: adminKey } = process.env;
     console.log((await startServer({ dataDir, adminKey, port: 0, logLevel: 'silent' })).url);`,
    { DIR: dataDir, KEY: registry.adminKey },
  );
  return { ...child, client: registry.client({ url: await child.nextLine() }) };
}

test('promise 1: an acknowledged write survives kill -9, with its audit entry', async () => {
  const dataDir = join(registry.dir, 'killed');
  const first = await serveInChild(dataDir);
  const { id } = await first.client.skills.create(skill());
  const acknowledged = [];
  const writers = [1, 2, 3, 4].map(async (writer) => {
    for (let count = 0; ; count++) {
      const { latest } = await first.client.skills.update(id, { instructions: `${writer}.${count}` });
      if (acknowledged.push(latest) === 40) first.kill();
    }
  });
  for (const error of await Promise.all(writers.map(failure)))
    expect(error.code).toBe('registry_unreachable');
  await first.exited;

  const { client } = await serveInChild(dataDir);
  const versions = await all((page) => client.skills.versions(id, page));
  expect(versions).toEqual(expect.arrayContaining(acknowledged));
  const entries = await all((page) => client.audit.list({ ...page, target_id: id }));
  const audited = entries
    .filter(({ action }) => action === 'skill.save')
    .map(({ details }) => details.version_id);
  expect(audited).toEqual(versions.map((version) => version.id));
  expect((await client.sync.revision()).revision).toBe(entries[0].revision);
});

test('promise 1: a write whose audit entry fails does not happen', async () => {
  const { id } = await registry.admin.skills.create(skill());
  execute("create trigger broken before insert on audit_entries begin select raise(abort, 'disk'); end");
  const error = await failure(registry.admin.skills.update(id, { instructions: 'two' }));
  expect(error).toMatchObject({ status: 500, code: 'internal_error' });
  expect((await registry.admin.skills.get(id)).latest.number).toBe(1);
});

test('promise 2: concurrent saves get consecutive numbers, across two processes', async () => {
  const clients = [registry.admin, (await serveInChild(registry.dataDir)).client];
  const { id } = await registry.admin.skills.create(skill());
  const saves = Array.from({ length: 30 }, (_, n) =>
    clients[n % 2].skills.update(id, { instructions: `${n}` }),
  );
  const saved = (await Promise.all(saves)).map(({ latest }) => latest).sort((a, b) => b.number - a.number);
  expect(saved.map(({ number }) => number)).toEqual(Array.from({ length: 30 }, (_, n) => 31 - n));
  expect((await registry.admin.skills.versions(id, { limit: 30 })).data).toEqual(saved);
});

test('promise 2: a stale If-Match gets 412 and loses nothing', async () => {
  const { skills, agents } = registry.admin;
  const { id, etag: ifMatch } = await skills.create(skill());
  const racing = await Promise.allSettled(
    ['a', 'b'].map((text) => skills.update(id, { instructions: text }, { ifMatch })),
  );
  expect(racing.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  const current = await skills.get(id);
  const stale = { status: 412, code: 'precondition_failed' };
  expect(await failure(skills.publish(id, { ifMatch }))).toMatchObject(stale);
  expect(await failure(skills.delete(id, { ifMatch }))).toMatchObject(stale);
  expect(await skills.get(id)).toEqual(current);
  expect((await skills.publish(id, { ifMatch: `"other", W/${current.etag}` })).dirty).toBe(false);

  const agent = await agents.create({ name: 'support' });
  await agents.updateDraft(agent.id, { system_prompt: 'a' }, { ifMatch: agent.etag });
  expect(
    await failure(agents.updateDraft(agent.id, { system_prompt: 'b' }, { ifMatch: agent.etag })),
  ).toMatchObject(stale);
});

describe('starting and stopping', () => {
  const options = (name: string) => ({
    dataDir: join(registry.dir, name),
    port: 0,
    logLevel: 'silent' as const,
  });

  test('the admin key is given once, and a taken port does not use up the first start', async () => {
    const port = Number(new URL(registry.url).port);
    expect((await failure(startServer({ ...options('new'), port }))).code).toBe('port_in_use');
    expect((await failure(startServer({ ...options('new'), adminKey: 'short' }))).code).toBe(
      'invalid_admin_key',
    );
    const first = await startServer(options('new'));
    await first.close();
    expect(first).toMatchObject({ firstStart: true, url: expect.stringContaining('//127.0.0.1:') });
    const second = await startServer(options('new'));
    onTestFinished(second.close);
    expect(second).toMatchObject({ firstStart: false, adminKey: undefined });
    expect((await request({ url: second.url, adminKey: first.adminKey }, 'GET /v1/me')).json.key.role).toBe(
      'admin',
    );
  });

  test('a database from a newer release is refused', async () => {
    await registry.stop();
    execute('update schema_version set version = 999');
    expect(await failure(registry.restart())).toMatchObject({
      code: 'database_too_new',
      message: expect.stringContaining('999'),
    });
  });

  test('a shutdown answers a waiting long poll', async () => {
    const { stamp } = await registry.admin.sync.revision();
    const poll = registry.admin.sync.revision({ after: stamp, wait: 55 });
    // On a new connection, and so behind the poll, which reuses the first.
    await registry.client().health();
    await registry.stop();
    expect((await poll).stamp).toBe(stamp);
  });

  test('organizations and admin keys are managed on the database while the server runs', async () => {
    await createOrganization(registry.dataDir, 'Acme');
    expect((await failure(createOrganization(registry.dataDir, 'Acme'))).code).toBe('name_taken');
    expect(await listOrganizations(registry.dataDir)).toMatchObject([{ name: 'default' }, { name: 'Acme' }]);
    expect((await failure(recoverAdminKey(registry.dataDir))).message).toContain('"default", "Acme"');
    const { adminKey } = await recoverAdminKey(registry.dataDir, { organization: 'Acme' });
    const me = await registry.client({ apiKey: adminKey }).me();
    expect(me).toMatchObject({
      organization: { name: 'Acme' },
      key: { role: 'admin', created_by: 'operator' },
    });
    expect((await failure(listOrganizations(join(registry.dir, 'typo')))).code).toBe('database_not_found');
  });
});
