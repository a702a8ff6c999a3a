import { describe, expect, it, vi } from 'vitest';
import { agent } from '../../src/core/index.js';
import { noop, open, skill, thrownBy, toolNames } from './support.js';

const refunds = skill('refunds', { description: 'Give\n  money back.', tools: [noop('pay')] });
const HIDDEN = { metadata: { 'disable-model-invocation': 'true' } };

describe("'prompt' delivery", () => {
  it('carries the catalog in use_skill and layers playbooks in order of loading', async () => {
    const { conversation, call } = open({ skills: [refunds, skill('billing')] });
    const first = conversation.step();
    expect(first.instructions).toBe('Support.');
    expect(first.tools).toEqual([
      {
        name: 'use_skill',
        description: expect.stringMatching(
          /Available skills:\n- billing: About billing\.\n- refunds: Give money back\.$/,
        ),
        parameters: {
          type: 'object',
          properties: { skill_name: { type: 'string', enum: ['billing', 'refunds'] } },
          required: ['skill_name'],
        },
      },
    ]);
    expect(await call('use_skill', '{"skill_name":"refunds"}')).toBe(
      '{"status":"skill_activated","skill":"refunds"}',
    );
    await call('use_skill', { skill_name: 'billing' });
    const later = conversation.step();
    expect(later.instructions).toBe(
      'Support.\n\n# Skill: refunds\n\nDo refunds.\n\n# Skill: billing\n\nDo billing.',
    );
    expect(toolNames(later)).toEqual(['pay', 'use_skill']);
    expect(first.instructions).toBe('Support.');
  });

  it('offers skill_read once a loaded skill has files, and skill_search over budget', () => {
    const skills = [skill('fees', { files: { 'table.md': '1' } })];
    const { conversation } = open({ skills });
    expect(toolNames(conversation.step())).toEqual(['use_skill']);
    conversation.load('fees');
    expect(toolNames(conversation.step())).toEqual(['use_skill', 'skill_read']);
    expect(conversation.step().instructions).toContain('table.md');
    expect(toolNames(open({ skills, catalogTokens: 2 }).conversation.step())).toEqual([
      'use_skill',
      'skill_search',
    ]);
  });

  it('shows the right call when the argument is misnamed', async () => {
    const result = JSON.parse(await open({ skills: [refunds] }).call('use_skill', { name: 'refunds' }));
    expect(result).toEqual({
      error: "Unknown skill ''",
      available: ['refunds'],
      usage: 'use_skill({"skill_name":"NAME"})',
    });
  });
});

describe("'result' delivery", () => {
  it('adds a Skills block and three tools, and returns the playbook once', async () => {
    const { conversation, call } = open({ skills: [refunds], delivery: 'result' });
    const { instructions } = conversation.step();
    expect(instructions).toMatch(/^Support\.\n\n## Skills\n\n.*\n- `refunds`: Give money back\.$/);
    expect(toolNames(conversation.step())).toEqual(['skill', 'skill_search', 'skill_read']);
    expect(await call('skill', { name: 'refunds' })).toContain('Do refunds.');
    expect(await call('skill', { name: 'refunds' })).toContain('already_active');
    expect(conversation.step()).toMatchObject({ instructions, notes: [] });
  });

  it('counts a playbook as present only if all of it is', async () => {
    const { conversation, call } = open({ skills: [refunds], delivery: 'result' });
    const text = await call('skill', { name: 'refunds' });
    expect(conversation.step({ history: [`Tool said: ${text} and so on`] }).notes).toEqual([]);
    expect(conversation.step({ history: [text.slice(0, -5)] }).notes).toEqual([
      expect.stringContaining(text),
    ]);
  });
});

it.each(['prompt', 'result'])('with no skills, %s delivery adds nothing', (delivery) => {
  expect(open({ delivery }).conversation.step()).toMatchObject({
    instructions: 'Support.',
    tools: [],
    notes: [],
  });
});

it('suggests the nearest names from a large catalog', async () => {
  const skills = [
    ...Array.from({ length: 40 }, (_, index) => skill(`topic-${index}`)),
    skill('refund-policy'),
  ];
  const { available } = JSON.parse(await open({ skills }).call('use_skill', { skill_name: 'Refund_Policy' }));
  expect([available[0], available.length]).toEqual(['refund-policy', 5]);
});

it('hides a host-only skill from the model until the host loads it', async () => {
  const staff = skill('staff', { ...HIDDEN, tools: [noop('override')], files: { 'codes.md': 'alpha' } });
  const { conversation, call } = open({ skills: [refunds, staff], delivery: 'result', preload: true });
  const read = { skillName: 'staff', path: 'codes.md' };
  await conversation.beginTurn('About staff.');
  expect(JSON.stringify([conversation.step(), await call('override')])).not.toContain('staff');
  expect(await call('skill', { name: 'staff' })).toContain('Unknown skill');
  expect(await call('skill_read', read)).toContain('Unknown skill');
  expect(await call('skill_search', { query: 'staff alpha' })).toBe('No results found.');
  conversation.load('staff');
  expect([await call('override'), await call('skill_read', read)]).toEqual(['ok', 'alpha']);
});

it('throws when the host loads an unknown skill', () => {
  const error = thrownBy(() => open({ skills: [refunds] }).conversation.load('refund'));
  expect(error).toMatchObject({ code: 'unknown_skill', message: expect.stringContaining('refunds') });
});

describe('preload', () => {
  const skills = [
    skill('refunds', {
      examples: ['I want my money back'],
      counterExamples: ['I want my money back from the bank'],
    }),
    skill('parcels', { description: 'Track a lost parcel.' }),
    skill('letters', { description: 'Track a lost letter.' }),
  ];
  it.each([
    ['Give me my money back!', true, ['refunds']],
    ['Give me my money back!', undefined, []],
    ['Get my money back from the bank', true, []],
    ['Track what I lost', true, []],
    ['Good morning', true, []],
  ])('%j with preload %s loads %j', async (text, preload, names) => {
    const { conversation } = open({ skills, preload });
    await conversation.beginTurn(text);
    expect(conversation.loaded).toEqual(names.map((name) => ({ name, cause: 'preload' })));
  });
});

describe('events', () => {
  it('reports loads and calls, refused ones too', async () => {
    const { events, call } = open({ skills: [{ ...refunds, version: 3 }] });
    await call('pay', {}, { callId: 'a' });
    await call('use_skill', { skill_name: 'refunds' }, { callId: 'b' });
    await call('pay', {}, { callId: 'c' });
    expect(events).toMatchObject([
      { type: 'tool_call', tool: 'pay', callId: 'a', ok: false },
      { type: 'load', skill: 'refunds', version: 3, cause: 'model' },
      { type: 'tool_call', tool: 'use_skill', ok: true },
      { type: 'tool_call', tool: 'pay', callId: 'c', args: {}, result: 'ok', ok: true },
    ]);
  });

  it('warns of instructions that the registry would refuse, and loads them whole', () => {
    const instructions = 'x'.repeat(60_001);
    const { conversation, events } = open({ skills: [skill('long', { instructions })] });
    conversation.load('long');
    expect(events.at(-1)).toMatchObject({ type: 'warning', code: 'skill_oversized' });
    expect(conversation.step().instructions.endsWith(instructions)).toBe(true);
  });

  it("logs a listener's failure, and a handler's if nobody listens", async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    const tools = [noop('fine'), noop('broken', { handler: () => Promise.reject(new Error('down')) })];
    expect(await open({ tools }, { onEvent: () => Promise.reject(new Error('bug')) }).call('fine')).toBe(
      'ok',
    );
    await agent({ systemPrompt: '', tools }).conversation().step().call('broken');
    expect(logged.mock.calls.map((args) => args.at(-1).message)).toEqual([
      'bug',
      "Tool 'broken' failed: down",
    ]);
    logged.mockRestore();
  });
});
