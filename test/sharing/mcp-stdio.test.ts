import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, test, vi } from 'vitest';
import { expectRefusal, inRepo, workspace } from '../cli/support.js';
import { folderWith, skillText } from '../files/folders.js';
import { connectMcp, ERAS, LOGO, REFUNDS, withAgent } from './support.js';

const WAIT = { timeout: 30_000 };

function stdio(args, env = {}) {
  const command = { command: process.execPath, args: [inRepo('dist/cli/main.js'), 'mcp', ...args] };
  return new StdioClientTransport({ ...command, env, cwd: folderWith(), stderr: 'ignore' });
}

describe.each(ERAS)('a client of %s', (era, mode) => {
  test("pages through a folder's skills, whatever else is in it", async () => {
    const names = Array.from({ length: 101 }, (_, n) => `skill-${1000 + n}`);
    const files = Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)]));
    const { client, call } = await connectMcp(
      stdio([folderWith({ ...files, 'bad/SKILL.md': 'Text' })]),
      mode,
    );
    expect(client.getNegotiatedProtocolVersion()).toMatch(new RegExp(`^${era}`));
    const skills = new SkillsClient(client);
    const listed = [];
    let cursor: string | undefined;
    do {
      const page = await skills.list(cursor ? { cursor } : undefined);
      listed.push(...page.skills);
      cursor = page.nextCursor;
    } while (cursor);
    expect(listed.map(({ frontmatter }) => frontmatter.name)).toEqual(names);
    // Some clients show their model only this much of a description.
    const { description } = (await client.listTools()).tools[0];
    expect(description.slice(0, 2048)).toContain('skill_search');
    expect((await call('skill_search', { query: 'skill-1100' })).text).toContain('skill-1100');
    expect((await call('skill', { name: 'skill-1100' })).text).toContain('Do it.');
  });

  test("hears of a publish, and stops getting an agent's skills when its key is revoked", async () => {
    const { registry, admin, ids } = await withAgent(REFUNDS);
    const key = await admin.keys.create({ name: 'desktop', role: 'reader' });
    const env = { SKILLCUE_URL: registry.url, SKILLCUE_API_KEY: key.key };
    let catalog = '';
    const onChanged = (_, tools) => {
      catalog = tools?.[0].description;
    };
    const { client, call } = await connectMcp(stdio(['--agent', 'support'], env), mode, {
      listChanged: { tools: { onChanged } },
    });
    const skills = new SkillsClient(client);
    expect(Buffer.from((await skills.read((await skills.list()).skills[0], 'logo.png')).bytes)).toEqual(LOGO);

    await admin.skills.update(ids.refunds, { description: 'Money back.', instructions: 'Refund all.' });
    await admin.skills.publish(ids.refunds);
    await vi.waitFor(() => expect(catalog).toContain('Money back.'), WAIT);
    expect((await call('skill', { name: 'refunds' })).text).toContain('Refund all.');

    await admin.keys.revoke(key.id);
    await vi.waitFor(() => expect(call('skill', { name: 'refunds' })).rejects.toThrow(/revoked/), WAIT);
  });
});

test('the command ends with its input, prints nothing else, and refuses a wrong call', async () => {
  const cli = workspace();
  cli.write({ 'skills/a/SKILL.md': skillText('a') });
  expect(await cli.run('mcp skills')).toEqual({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('1 skill '),
  });
  expectRefusal(await cli.run('mcp'), /folder or an --agent/, 2);
  expect(await cli.run('mcp missing')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('does not exist'),
  });
});

test('the command refuses a preview key, which would be given unpublished text', async () => {
  const { registry, admin } = await withAgent(REFUNDS);
  const { key } = await admin.keys.create({ name: 'staging', role: 'worker', preview: true });
  const cli = workspace({ SKILLCUE_URL: registry.url, SKILLCUE_API_KEY: key });
  expectRefusal(await cli.run('mcp --agent support'), /preview key/);
});
