import { llm, voice } from '@livekit/agents';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { withSkills } from '../../../src/adapters/livekit/index.js';
import { sessionOf } from '../../../src/core/conversation/conversation.js';
import { REFUND_TEXT } from '../../support/shop.js';
import {
  ANSWER,
  calls,
  copies,
  newSession,
  openShop,
  refund,
  startCall,
  toolNames,
  until,
  useSkill,
} from './support/call.js';
import { RealtimeServer } from './support/realtime-server.js';
import { ScriptedLLM } from './support/scripted-llm.js';

const ownTool = (name, more = {}) =>
  llm.tool({ name, description: name, execute: async () => name, ...more });
const ownAgent = (options) => new voice.Agent({ instructions: '', ...options });

describe.each(['pipeline', 'realtime'])("the host's own agent (%s)", (kind) => {
  async function start(options, conversationOptions = {}, greeting = []) {
    const shop = openShop({}, conversationOptions);
    const model = kind === 'realtime' ? await RealtimeServer.start() : new ScriptedLLM();
    model.script.replies.push(...greeting);
    const call = await startCall(shop.conversation, model, options);
    const turn = kind === 'realtime' ? (text, replies) => model.speak(text, replies) : call.turn;
    return { ...shop, ...call, turn, model };
  }

  it('keeps its instructions and tools through a load, and through its own updates', async () => {
    const double = ownTool('double', {
      parameters: z.object({ n: z.number() }),
      execute: async ({ n }) => n * 2,
    });
    const { turn, agent } = await start({
      agent: ownAgent({ instructions: 'Speak slowly.', tools: [double] }),
      session: { tools: [ownTool('of_session')] },
    });
    const own = calls({ name: 'double', args: { n: 4 }, id: 'd' }, { name: 'of_session', id: 's' });
    const [, , last] = await turn('Money back.', [calls(useSkill('refunds')), own, ANSWER]);
    expect(last.results).toMatchObject({ d: '8', s: '"of_session"' });
    expect(last.instructions).toMatch(/^Speak slowly\.\n\nYou are the support line\..*Verify the order/s);

    await agent.updateInstructions(`${agent.instructions} Be brief.`);
    await agent.updateTools([...agent.toolCtx.tools, ownTool('added')]);
    const [next] = await turn('Thanks.', [ANSWER]);
    expect(next.instructions).toBe(last.instructions.replace('slowly.', 'slowly. Be brief.'));
    expect(toolNames(next).sort()).toEqual([...toolNames(last), 'added'].sort());
  });

  it('runs onEnter and onExit, and leaves no listener behind', async () => {
    const hooks = [];
    class Greeter extends voice.Agent {
      async onEnter() {
        this.session.generateReply({ instructions: 'Greet the caller.' });
      }
      async onExit() {
        hooks.push('exit');
      }
    }
    const tools = [ownTool('not_yet', { flags: llm.ToolFlag.IGNORE_ON_ENTER })];
    const agent = new Greeter({ instructions: '', tools });
    const { model, session, turn, conversation } = await start({ agent }, {}, [ANSWER]);
    await until(() => session.history.items.some(({ role }) => role === 'assistant'));
    const [greeting] = model.script.requests;
    expect(greeting.instructions).toBe('You are the support line.\nGreet the caller.');
    expect(toolNames(greeting)).toEqual(['find_order', 'use_skill']);
    expect(toolNames((await turn('Hi.', [calls(useSkill('refunds')), ANSWER]))[0])).toContain('not_yet');

    await session.close();
    expect(hooks).toEqual(['exit']);
    expect([
      sessionOf(conversation).listeners.size,
      session.listenerCount('function_tools_executed'),
    ]).toEqual([1, 0]);
    expect(session.sessionOptions.maxToolSteps).toBe(3);
  });

  it('has its skills back after an AgentTask, which sees none of them', async () => {
    const task = voice.AgentTask.create({
      instructions: 'Ask for consent.',
      tools: [ownTool('agree', { execute: async () => void task.complete('agreed') })],
    });
    const agent = ownAgent({ tools: [ownTool('ask', { execute: () => task.run() })] });
    const { model, session, turn, runs } = await start({ agent });
    await turn('Money back.', [calls(useSkill('refunds')), ANSWER]);
    const { script } = model;

    script.replies.push(calls({ name: 'ask', id: 'ask' }));
    session.generateReply({ userInput: 'Go on.' });
    await until(() => session.history.items.filter(({ type }) => type === 'agent_handoff').length === 2);
    await session.waitForIdle();
    script.replies.push(calls({ name: 'agree', id: 'agree' }), calls(refund('a')), ANSWER);
    session.generateReply({ userInput: 'I agree.' });
    await until(() => script.replies.length === 0);
    const [inTask, back] = script.requests.slice(-3);
    expect([inTask.instructions, toolNames(inTask)]).toEqual(['Ask for consent.', ['agree']]);
    expect([copies(back, REFUND_TEXT), runs.length]).toEqual([1, 1]);
  });

  it('reports a colliding tool that a toolset adds later, and does not run it', async () => {
    const setup = async ({ updateTools }) => updateTools([ownTool('process_refund')]);
    const agent = ownAgent({ tools: [llm.Toolset.create({ id: 'remote', tools: [], setup })] });
    const { turn, problems } = await start({ agent });
    const [, last] = await turn('Money back.', [calls(refund('a')), ANSWER]);
    expect(last.results.a).toContain("needs the skill 'refunds'");
    expect(problems()).toContain('tool_collision');
  });

  it('answers a call that comes twice in one response once', async () => {
    const { turn, conversation, runs } = await start({});
    conversation.load('refunds');
    const [, last] = await turn('Money back.', [calls(refund('a'), refund('a')), ANSWER]);
    expect([last.texts, runs.length]).toEqual([['Money back.', '{"done":"process_refund"}'], 1]);
  });

  it('can hang up from end_call', async () => {
    const { session, model } = await start({}, { onEnd: () => session.shutdown() });
    const closed = new Promise((resolve) => session.once('close', resolve));
    model.script.replies.push(calls({ name: 'end_call', id: 'end' }));
    session.generateReply({ userInput: 'Bye.' });
    expect(await closed).toMatchObject({ reason: 'user_initiated', error: null });
  });
});

it("wraps a subclass's llmNode that never calls super, and that refreshes its tools", async () => {
  class Custom extends voice.Agent {
    async llmNode(chatCtx, toolCtx, settings) {
      toolCtx.updateTools([...this.toolCtx.tools, ownTool('extra')]);
      return voice.Agent.default.llmNode(this, chatCtx, toolCtx, settings);
    }
  }
  const { conversation, runs } = openShop();
  const instructions = new llm.Instructions({ audio: 'Speak.', text: 'Write.' });
  const { turn } = await startCall(conversation, new ScriptedLLM(), { agent: new Custom({ instructions }) });
  const script = [calls(useSkill('refunds')), calls(refund('a'), { name: 'extra', id: 'x' }), ANSWER];
  const [, , last] = await turn('Money back.', script);
  expect(toolNames(last)).toEqual(['extra', 'find_order', 'process_refund', 'use_skill']);
  expect(last.instructions).toMatch(/^Write\.\n\nYou are the support line/);
  expect([last.results.x, runs.length]).toEqual(['"extra"', 1]);
});

describe('mistakes', () => {
  const failure = (code, text) => ({ code, message: expect.stringMatching(text) });
  const attempt = (options, sessionOptions = {}) => {
    const session = newSession({ llm: new ScriptedLLM(), ...sessionOptions });
    return withSkills(openShop().conversation, { session, ...options });
  };

  it('names both sides of a collision, also with a tool that is still locked', async () => {
    const tools = [ownTool('process_refund')];
    const collision = failure('tool_collision', /'process_refund'.*LiveKit.*Skillcue/);
    await expect(attempt({ agent: ownAgent({ tools }) })).rejects.toMatchObject(collision);
    await expect(attempt({}, { tools })).rejects.toMatchObject(collision);
    await expect((await attempt({})).updateTools(tools)).rejects.toMatchObject(collision);
  });

  it('never gives one agent two conversations', async () => {
    const agent = await attempt({});
    await expect(attempt({ agent })).rejects.toMatchObject(failure('invalid_option', /has a conversation/));
  });

  it('reports an agent that starts on a realtime model which withSkills never saw', async () => {
    const { conversation, problems } = openShop();
    const session = newSession({ llm: new ScriptedLLM() });
    const agent = await withSkills(conversation, { session });
    const server = await RealtimeServer.start();
    await agent.updateOptions({ llm: server.llm });
    await session.start({ agent });
    await server.quiet();
    expect(problems()).toEqual(['invalid_option']);
  });

  it('refuses an agent that is running', async () => {
    const agent = ownAgent({});
    await newSession({ llm: new ScriptedLLM() }).start({ agent });
    await expect(attempt({ agent })).rejects.toMatchObject(failure('invalid_option', /already running/));
  });

  it.each([
    [{ session: undefined }, 'invalid_option', /needs \{ session \}/],
    [{ agent: { instructions: '' } }, 'invalid_option', /voice\.Agent/],
    [{ maxTools: 0 }, 'invalid_option', /maxTools/],
    [{ maxTools: 1 }, 'request_too_large', /1 tools/],
  ])('refuses %j', async (options, code, text) => {
    await expect(attempt(options)).rejects.toMatchObject(failure(code, text));
  });
});
