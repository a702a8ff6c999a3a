import { generateText, tool as sdkTool, stepCountIs, ToolLoopAgent } from 'ai';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { withSkills } from '../../src/adapters/ai-sdk/index.js';
import { agent } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import {
  ANSWER,
  calls,
  chat,
  ENTRY_POINTS,
  everything,
  load,
  refund,
  scripted,
  toolNames,
  useSkill,
} from './support.js';

const weather = sdkTool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => `Rain in ${city}`,
});
const askWeather = { name: 'weather', args: { city: 'Oslo' }, id: 'w' };

async function start(agentOptions = {}, options = {}) {
  const parts = shop();
  const server = await scripted();
  const conversation = agent({ ...parts.options, ...agentOptions }).conversation();
  return { ...parts, server, conversation, line: chat(server, () => conversation, options) };
}

describe.each(Object.keys(ENTRY_POINTS))("the caller's options through %s", (entry) => {
  it('keeps their tools, system text and settings', async () => {
    const system = { [entry === 'ToolLoopAgent' ? 'instructions' : 'system']: 'Be brief.' };
    const { line, server, runs } = await start(
      {},
      { entry, tools: { weather }, temperature: 0.25, ...system },
    );
    const [first, , last] = await line.turn('Hi.', [
      calls(askWeather, useSkill('refunds')),
      calls(refund('r')),
      ANSWER,
    ]);
    expect(toolNames(first)).toEqual(['weather', 'find_order', 'use_skill']);
    expect(last.instructions).toBe(
      `You are the support line.\n\n# Skill: refunds\n\n${REFUND_TEXT}\n\nBe brief.`,
    );
    expect(last.results.w).toBe('Rain in Oslo');
    expect(server.bodies.map(({ temperature }) => temperature)).toEqual([0.25, 0.25, 0.25]);
    expect(runs).toHaveLength(1);
  });

  it('lets their prepareStep change the model, the system text and their own tools', async () => {
    const other = await scripted('Anthropic');
    other.script.push(calls(refund('r')));
    const prepareStep = ({ stepNumber }) =>
      stepNumber === 1 ? { model: other.model, system: 'Step two.', activeTools: [] } : undefined;
    const { line, runs } = await start(
      {},
      { entry, tools: { weather }, activeTools: ['weather'], prepareStep },
    );
    const [, last] = await line.turn('Hi.', [calls(useSkill('refunds')), ANSWER]);
    expect(other.requests[0].instructions).toContain(`${REFUND_TEXT}\n\nStep two.`);
    expect(toolNames(other.requests[0])).toEqual(['find_order', 'process_refund', 'use_skill']);
    expect(last.instructions.split(REFUND_TEXT)).toHaveLength(2);
    expect(runs).toHaveLength(1);
  });

  it('sends a playbook again when their prepareStep trims it', async () => {
    const prepareStep = ({ stepNumber, messages }) =>
      stepNumber === 1 ? { messages: messages.slice(0, 1) } : {};
    const { line } = await start({ delivery: 'result' }, { entry, prepareStep });
    const [, trimmed] = await line.turn('Hi.', [calls(load('refunds')), ANSWER]);
    expect(trimmed.results).toEqual({});
    expect(trimmed.texts.at(-1)).toContain(REFUND_TEXT);
  });

  it('keeps their stop condition', async () => {
    const { line } = await start({}, { entry, stopWhen: stepCountIs(1) });
    expect(await line.turn('Hi.', [calls(useSkill('refunds')), ANSWER])).toHaveLength(1);
  });
});

describe('withSkills', () => {
  it('takes a plain prompt, and answers after a load', async () => {
    const { server, conversation } = await start();
    server.script.push(calls(useSkill('refunds')), calls(refund('r')), { text: 'Refunded.' });
    const { text } = await generateText(
      await withSkills(conversation, { model: server.model, prompt: 'Hi.' }),
    );
    expect(text).toBe('Refunded.');
  });

  it('declares no tools for an agent that has none', async () => {
    const { line, server } = await start({ skills: [], tools: [] });
    await line.turn('Hi.', [ANSWER]);
    expect(Object.keys(server.bodies[0]).sort()).toEqual(['messages', 'model']);
  });

  it('sends the same request when the SDK retries', async () => {
    const { line, server, conversation } = await start({ delivery: 'result' });
    conversation.load('refunds');
    await line.turn('Hi.', [{ status: 500 }, ANSWER]);
    expect(everything(server.requests[1])).toContain(REFUND_TEXT);
    expect(server.bodies[1]).toEqual(server.bodies[0]);
  });

  it("tries the caller's repair first", async () => {
    const experimental_repairToolCall = async ({ toolCall }) =>
      toolCall.toolName === 'findOrder' ? { ...toolCall, toolName: 'find_order' } : null;
    const { line } = await start({}, { experimental_repairToolCall });
    const mistakes = calls({ name: 'findOrder', id: 'a' }, { name: 'constructor', id: 'b' });
    const [, { results }] = await line.turn('Hi.', [mistakes, ANSWER]);
    expect(results.a).toBe('{"done":"find_order"}');
    expect(JSON.parse(results.b).error).toMatch(/^Unknown tool 'constructor'/);
  });

  it("refuses a tool of the caller's that has a name of the agent's", async () => {
    const { server, conversation } = await start();
    await expect(
      withSkills(conversation, { model: server.model, prompt: 'Hi.', tools: { process_refund: weather } }),
    ).rejects.toMatchObject({ code: 'tool_collision', message: expect.stringContaining('process_refund') });
  });

  it('does not force a tool that it has not declared', async () => {
    const { line, server } = await start({}, { toolChoice: { type: 'tool', toolName: 'process_refund' } });
    await expect(line.turn('Hi.', [ANSWER])).rejects.toThrow('Load its skill first');
    expect(server.requests).toEqual([]);
  });

  it('says so when given an agent in place of a conversation', async () => {
    await expect(withSkills(agent(shop().options), { prompt: 'Hi.' })).rejects.toThrow('.conversation()');
  });

  it('takes a conversation from a second copy of the package, as after a hot reload', async () => {
    const { server, conversation, runs } = await start();
    vi.resetModules();
    const reloaded = await import('../../src/adapters/ai-sdk/index.js');
    server.script.push(calls(useSkill('refunds')), calls(refund('r')), ANSWER);
    await generateText(await reloaded.withSkills(conversation, { model: server.model, prompt: 'Hi.' }));
    expect([reloaded.withSkills === withSkills, runs.length]).toEqual([false, 1]);
  });

  it('serves one call', async () => {
    const { server, conversation } = await start();
    server.script.push(ANSWER, ANSWER);
    const options = await withSkills(conversation, { model: server.model, prompt: 'Hi.' });
    await generateText(options);
    await expect(generateText(options)).rejects.toMatchObject({ code: 'options_reused' });
    expect(server.requests).toHaveLength(1);
  });

  it('serves a ToolLoopAgent built from its options once', async () => {
    const { server, conversation, runs } = await start();
    server.script.push(calls(useSkill('refunds')), calls(refund('r')), ANSWER);
    const loop = new ToolLoopAgent(await withSkills(conversation, { model: server.model }));
    await loop.generate({ prompt: 'Hi.' });
    await expect(loop.generate({ prompt: 'Another user.' })).rejects.toThrow('prepareCall');
    expect(runs).toHaveLength(1);
  });

  it('keeps users of a shared ToolLoopAgent apart', async () => {
    const { options, runs } = shop();
    const server = await scripted();
    const support = agent(options);
    const loop = new ToolLoopAgent({
      model: server.model,
      callOptionsSchema: z.object({ user: z.string() }),
      prepareCall: ({ options, ...call }) => withSkills(support.conversation({ context: options }), call),
    });
    server.script.push(calls(useSkill('refunds')), calls(refund('a')), ANSWER, calls(refund('b')), ANSWER);
    await loop.generate({ prompt: 'Hi.', options: { user: 'first' } });
    await (await loop.stream({ prompt: 'Hi.', options: { user: 'second' } })).consumeStream();
    expect(everything(server.requests.at(-1))).not.toContain(REFUND_TEXT);
    expect(runs.map(({ context }) => context)).toEqual([{ user: 'first' }]);
  });
});
