import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { publishedAgent, publishedSkill, request, skill, useRegistry } from './helpers.js';

const registry = useRegistry();

test('health and the description need no key', async () => {
  expect(await (await fetch(`${registry.url}/healthz`)).json()).toEqual({ status: 'ok' });
  expect(await (await fetch(`${registry.url}/openapi.json`)).json()).toMatchObject({ openapi: '3.1.0' });
});

test('real requests and answers fit the description', async () => {
  const { paths, components } = await registry.admin.openapi();
  const fits = (content, value) =>
    new Validator({ ...Object.values(content)[0].schema, components }, '2020-12').validate(value).valid;
  const refunds = await publishedSkill(registry.admin, 'refunds', { files: [{ path: 'a.md', text: 'a' }] });
  await registry.admin.skills.create(skill('unpublished'));
  const ids = {
    skills: refunds.id,
    agents: (await publishedAgent(registry.admin, [refunds])).id,
    'prompt-blocks': (await registry.admin.promptBlocks.create({ name: 'tone', content: 'Be brief.' })).id,
  };
  const isStream = ({ responses }) => responses[200]?.content?.['text/event-stream'];
  const reads = Object.entries(paths).filter(([, { get }]) => get && !isStream(get));
  expect(reads.length).toBeGreaterThan(20);
  for (const [path, { get }] of reads) {
    const line = `GET ${path.replace('{id}', ids[path.split('/')[2]]).replace('{version}', '1')}`;
    const { status, json } = await request(registry, line);
    expect([path, fits((get.responses[status] ?? get.responses.default).content, json)]).toEqual([
      path,
      true,
    ]);
  }

  const { requestBody, responses } = paths['/v1/skills'].post;
  expect(fits(requestBody.content, skill())).toBe(true);
  expect(fits(requestBody.content, skill('long', { description: 'd'.repeat(4097) }))).toBe(false);
  expect(fits(responses[201].content, (await request(registry, 'POST /v1/skills', skill())).json)).toBe(true);
  expect(fits(responses[201].content, {})).toBe(false);
});
