import { expect, test } from 'vitest';
import { createClient, RegistryError, toSkillInput } from '../../src/client/index.js';
import { SkillcueError } from '../../src/core/index.js';
import { failure, publishedAgent, runProgram, useRegistry } from '../server/helpers.js';
import { startProxy } from './proxy.js';

const registry = useRegistry();

test("an error carries the registry's status, code, detail and request id", async () => {
  const error = await failure(registry.admin.skills.get('a/b?c'));
  expect(error).toBeInstanceOf(RegistryError);
  expect(SkillcueError.isInstance(error)).toBe(true);
  expect(error).toMatchObject({
    status: 404,
    code: 'skill_not_found',
    detail: expect.stringContaining('"a/b?c"'),
    requestId: expect.any(String),
  });
});

test('silence, a stranger and an outage each have a code', async () => {
  const proxy = await startProxy(registry.url);
  proxy.intercept = () => true;
  expect((await failure(registry.client({ url: proxy.url, timeoutMs: 50 }).me())).code).toBe(
    'registry_timeout',
  );
  proxy.intercept = (_, response) => response.end('<h1>Welcome</h1>');
  expect((await failure(registry.client({ url: proxy.url }).me())).code).toBe('unexpected_response');
  await registry.stop();
  expect((await failure(registry.admin.me())).code).toBe('registry_unreachable');
  await registry.admin.close();
  expect((await failure(registry.admin.me())).code).toBe('client_closed');
});

test('options are checked, and forgive a trailing slash or line break', async () => {
  expect(() => createClient({ url: 'localhost:4700', apiKey: 'k' })).toThrow(/url/);
  expect(() => createClient({ url: registry.url, apiKey: undefined })).toThrow(
    /apiKey is empty.*keys create/,
  );
  expect(() => createClient({ url: registry.url, apiKey: 'two words' })).toThrow(/without spaces/);
  const client = registry.client({ url: `${registry.url}/`, apiKey: `${registry.adminKey}\n` });
  expect((await client.me()).key.name).toBe('admin');
  expect((await failure(client.skills.get('..'))).code).toBe('invalid_id');
});

test('a skill from code becomes an import', async () => {
  const input = await toSkillInput({
    name: 'refunds',
    description: 'Load for refunds.',
    instructions: 'one',
    counterExamples: ['Where is my parcel?'],
    files: { 'a.md': 'text', 'b.bin': { size: 2, read: async () => Uint8Array.of(0, 1) } },
  });
  expect((await registry.admin.skills.import(input)).latest).toMatchObject({
    counter_examples: ['Where is my parcel?'],
    files: [{ size: 4 }, { size: 2, binary: true }],
  });
});

test('a program with a live agent ends by itself, and never loads the server', async () => {
  await publishedAgent(registry.admin, []);
  const proxy = await startProxy(registry.url);
  proxy.intercept = (request) => request.url?.includes('after=');
  const program = runProgram(
    `import { register } from 'node:module';
     const hook = 'export const load = (url, context, next) => /dist.server|libsql|hono|kysely|pino/.test(url) ? Promise.reject(new Error(url)) : next(url, context)';
     register('data:text/javascript,' + encodeURIComponent(hook));
     const { createClient } = await import('skillcue/client');
     const client = createClient({ url: process.env.URL, apiKey: process.env.KEY, timeoutMs: 600000 });
     await client.agent('support');
     await client.refresh();
     console.log(client.status()[0].state);`,
    { URL: proxy.url, KEY: registry.adminKey },
  );
  expect(await program.nextLine()).toBe('current');
  expect(await program.exited).toEqual([0, null]);
  expect(proxy.seen.some(({ path }) => path.includes('/events'))).toBe(true);
});
