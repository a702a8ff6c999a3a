import {
  Agent,
  handoff,
  InputGuardrailTripwireTriggered,
  OutputGuardrailTripwireTriggered,
  Runner,
  RunState,
  run,
  tool,
} from '@openai/agents';
import { ScriptedModel } from '@openai/agents/testing';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { withSkills } from '../../../src/adapters/openai-agents/index.js';
import { openShop, REFUND_TEXT } from './support/shop.js';
import { call, load, refund, say, scripted, seenIn } from './support/text.js';

const native = (name, more = {}) =>
  tool({ name, description: name, parameters: z.object({}), execute: () => `${name} ran`, ...more });
const names = ({ tools }) => tools.map(({ name }) => name);

describe("the user's own setup", () => {
  it('keeps tools, context, instructions, settings, output type and listeners', async () => {
    const whoami = native('whoami', { execute: (_args, { context }) => context.user });
    const { assistant, model, seen } = scripted([[call('whoami'), ...load()], say('{"ok":true}')], {
      instructions: ({ context }) => `Talk to ${context.user}.`,
      tools: [whoami],
      modelSettings: { temperature: 0.1 },
      outputType: z.object({ ok: z.boolean() }),
    });
    const runner = new Runner({ modelSettings: { topP: 0.5 } });
    const heard = [];
    assistant.on('agent_tool_end', (_context, { name }) => heard.push(`agent ${name}`));
    runner.on('agent_tool_end', (_context, _agent, { name }) => heard.push(`runner ${name}`));

    const skilled = withSkills(openShop().converse(), assistant, { runner });
    const result = await skilled.run('Hi.', { context: { user: 'Ada' } });

    expect(result.finalOutput).toEqual({ ok: true });
    expect(seen()[1].results.whoami).toBe('Ada');
    expect(seen()[1].instructions).toMatch(/^You are the support line\..*\n\nTalk to Ada\.$/s);
    expect(model.lastCall.request.modelSettings).toMatchObject({ temperature: 0.1, topP: 0.5 });
    expect(heard.sort()).toEqual(['agent skill', 'agent whoami', 'runner skill', 'runner whoami']);
    expect(assistant.tools).toEqual([whoami]);
  });

  it('gives a named model the same default settings as a plain run', async () => {
    const model = new ScriptedModel([say(), say()]);
    const runner = new Runner({ modelProvider: { getModel: () => model } });
    const assistant = new Agent({ name: 'Support' });
    await runner.run(assistant, 'Hi.');
    await withSkills(openShop().converse(), assistant, { runner }).run('Hi.');
    const [plain, skilled] = model.calls.map(({ request }) => request.modelSettings);
    expect(plain.reasoning).toBeDefined();
    expect(skilled).toEqual(plain);
  });

  it("uses the runner's model", async () => {
    const model = new ScriptedModel([load(), refund(), say()]);
    const { converse, runs } = openShop();
    await withSkills(converse(), new Agent({ name: 'Support' }), { runner: new Runner({ model }) }).run(
      'Hi.',
    );
    expect(runs).toHaveLength(1);
  });

  it.each([
    ['inputGuardrails', InputGuardrailTripwireTriggered],
    ['outputGuardrails', OutputGuardrailTripwireTriggered],
  ])('keeps %s, on the agent and on the runner', async (kind, Tripped) => {
    const config = { [kind]: [{ name: 'no', execute: async () => ({ tripwireTriggered: true }) }] };
    const { converse } = openShop();
    await expect(withSkills(converse(), scripted([say()], config).assistant).run('Hi.')).rejects.toThrow(
      Tripped,
    );
    const guarded = withSkills(converse(), scripted([say()]).assistant, { runner: new Runner(config) });
    await expect(guarded.run('Hi.')).rejects.toThrow(Tripped);
  });

  it('names both sides of a collision with a tool, a handoff or an MCP tool', async () => {
    const attach = (config) => withSkills(openShop().converse(), scripted([say()], config).assistant);
    const collision = (kind) => ({
      code: 'tool_collision',
      message: expect.stringContaining(`the ${kind} of the OpenAI agent 'Support' and the Skillcue agent`),
    });
    const handoffs = [handoff(new Agent({ name: 'Other' }), { toolNameOverride: 'skill' })];
    const server = { name: 'orders', listTools: async () => [{ name: 'find_order', inputSchema: {} }] };
    expect(() => attach({ tools: [native('process_refund')] })).toThrow(
      expect.objectContaining(collision('tools')),
    );
    expect(() => attach({ handoffs })).toThrow(expect.objectContaining(collision('handoffs')));
    await expect(attach({ mcpServers: [server] }).run('Hi.')).rejects.toMatchObject(collision('MCP servers'));
  });

  it("refuses the framework's own run, which would skip the skills", async () => {
    const { assistant, model } = scripted([say()]);
    const copy = withSkills(openShop().converse(), assistant).agentFor();
    await expect(run(copy, 'Hi.')).rejects.toMatchObject({ code: 'invalid_option' });
    expect(model.calls).toEqual([]);
  });

  it.each([
    ['stop_on_first_tool', 'stop_on_first_tool'],
    ['stopAtToolNames', { stopAtToolNames: ['process_refund'] }],
    ['a function', (_context, [{ output }]) => ({ isFinalOutput: true, finalOutput: output })],
  ])('with %s, stops at an answer but not at a refusal or a load', async (_name, toolUseBehavior) => {
    const { assistant } = scripted([refund('early'), load(), refund()], { toolUseBehavior });
    const result = await withSkills(openShop().converse(), assistant).run('Money back.');
    expect(result.finalOutput).toBe('{"done":"process_refund"}');
  });
});

describe("the framework's handoffs", () => {
  it('give the skills to the one agent, however it is reached', async () => {
    const model = new ScriptedModel([
      [call('transfer_to_Support')],
      load(),
      [call('transfer_to_Triage')],
      say(),
      [call('transfer_to_Support', {}, 'back')],
      refund(),
      say(),
    ]);
    const runner = new Runner({ modelProvider: { getModel: () => model } });
    const triage = new Agent({ name: 'Triage', instructions: 'Route the user.' });
    const assistant = new Agent({ name: 'Support', handoffs: [triage] });
    let arrivals = 0;
    triage.handoffs = [handoff(assistant, { onHandoff: () => arrivals++ })];
    const { converse, runs } = openShop();
    const conversation = converse();

    const first = await withSkills(conversation, assistant, { runner }).run('Hi.', { startAt: triage });
    const input = [...first.history, { role: 'user', content: 'Go on.' }];
    await withSkills(conversation, assistant, { runner }).run(input, { startAt: first.lastAgent });

    const seen = model.calls.map(seenIn);
    expect(seen.map((request) => names(request).includes('skill'))).toEqual([
      false,
      true,
      true,
      false,
      false,
      true,
      true,
    ]);
    expect(seen[3].instructions).toBe('Route the user.');
    expect([runs.length, arrivals]).toEqual([1, 2]);
  });
});

describe('approvals', () => {
  async function interrupted() {
    const shop = openShop();
    const conversation = shop.converse();
    const script = [load(), [call('pay'), ...refund('beside'), call('nope')], refund('after'), say()];
    const parts = scripted(script, { tools: [native('pay', { needsApproval: true })] });
    const { state } = await withSkills(conversation, parts.assistant).run('Money back.');
    shop.publish({ ...shop.refunds, version: 2, instructions: 'Never refund.' });
    return { ...shop, ...parts, conversation, state };
  }

  it('resume the same turn, on the same version, and run nothing twice', async () => {
    const { conversation, assistant, state, seen, runs } = await interrupted();
    state.approve(state.getInterruptions()[0]);
    const result = await withSkills(conversation, assistant).run(state);
    expect(result.finalOutput).toBe('Done.');
    expect(seen()[3].results.pay).toBe('pay ran');
    expect(seen()[3].texts.join()).not.toContain('Never refund.');
    expect(runs.map(({ callId }) => callId)).toEqual(['beside', 'after']);
  });

  it('begin a turn when a user message is added to the run state', async () => {
    const { conversation, assistant, state, seen } = await interrupted();
    state.approve(state.getInterruptions()[0]);
    state.addInput('One more thing.');
    await withSkills(conversation, assistant).run(state);
    expect(seen()[2].texts.slice(-2)).toEqual(['One more thing.', expect.stringContaining('Never refund.')]);
  });

  it.each([true, false])('resume from text, with saved state: %s', async (isSaved) => {
    const { conversation, assistant, state, seen } = await interrupted();
    const { converse, runs } = openShop();
    const skilled = withSkills(
      converse({ state: isSaved ? JSON.stringify(conversation) : undefined }),
      assistant,
    );
    const restored = await RunState.fromString(skilled.agentFor(), state.toString());
    restored.reject(restored.getInterruptions()[0]);
    await skilled.run(restored, { toolErrorFormatter: () => 'The manager said no.' });
    expect(seen()[3].results).toMatchObject({
      load_refunds: expect.stringContaining(REFUND_TEXT),
      pay: 'The manager said no.',
      nope: expect.stringContaining("Unknown tool 'nope'"),
    });
    expect(runs.map(({ callId }) => callId)).toEqual(['after']);
  });

  it("refuse another conversation's run state", async () => {
    const { converse, assistant, state } = await interrupted();
    await expect(withSkills(converse(), assistant).run(state)).rejects.toMatchObject({
      code: 'invalid_state',
    });
  });
});
