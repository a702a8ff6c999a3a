import { llm } from '@livekit/agents';
import { realtime } from '@livekit/agents-plugin-openai';
import { describe, expect, it } from 'vitest';
import { withSkills } from '../../../src/adapters/livekit/index.js';
import { agent } from '../../../src/core/index.js';
import { DELIVERY_TEXT, REFUND_TEXT } from '../../support/shop.js';
import {
  ANSWER,
  BY_RESULT,
  calls,
  copies,
  loadSkill,
  newSession,
  openShop,
  refund,
  startCall,
  toolNames,
  useSkill,
} from './support/call.js';
import { RealtimeServer } from './support/realtime-server.js';

async function start(agentOptions = {}, capabilities = {}, prepare = (_conversation) => {}) {
  const shop = openShop(agentOptions);
  const server = await RealtimeServer.start();
  Object.assign(server.llm.capabilities, capabilities);
  prepare(shop.conversation);
  const call = await startCall(shop.conversation, server);
  await server.quiet();
  server.received.length = 0;
  return { ...shop, ...call, server };
}

const changesSent = ({ received }) =>
  received.flatMap(({ type, session, item }) =>
    session ? ['instructions', 'tools'].filter((key) => key in session) : (item?.type ?? type),
  );

it('sends the update, then every output, then one response.create', async () => {
  const { server } = await start();
  await server.speak('Two things.', [calls(useSkill('refunds'), useSkill('delivery')), ANSWER]);
  await server.speak('Thanks.', [ANSWER]);
  const outputs = ['function_call_output', 'function_call_output'];
  expect(changesSent(server)).toEqual(['instructions', 'tools', ...outputs, 'response.create']);
});

it("only appends with 'result' and 'fixed', through a publish too", async () => {
  const { server, publish, refunds, delivery } = await start(BY_RESULT);
  const [, before] = await server.speak('Money back.', [calls(loadSkill('refunds')), ANSWER]);
  publish({ ...refunds, instructions: 'New text.' }, delivery);
  const [after] = await server.speak('And now?', [ANSWER]);
  expect(after.texts).toEqual([...before.texts, 'Done.', expect.stringContaining('New text.'), 'And now?']);
  expect(changesSent(server)).toEqual(['function_call_output', 'response.create', 'message']);
});

it('stays under 16,384 tokens: a playbook goes as a message, or its load is refused', async () => {
  const skill = (name, lines) => ({ name, description: name, instructions: `Step ${name}. `.repeat(lines) });
  const skills = [skill('first', 3000), skill('second', 3000), skill('third', 3000), skill('huge', 9000)];
  const { server, problems } = await start({ skills });
  const requests = await server.speak('All.', [...skills.map(({ name }) => calls(useSkill(name))), ANSWER]);
  const last = requests.at(-1);
  expect(skills.map(({ instructions }) => copies(last, instructions))).toEqual([1, 1, 1, 0]);
  expect(last.instructions).not.toContain('Step third.');
  expect(last.results.load_huge).toContain('no room');
  expect(problems()).toEqual(expect.arrayContaining(['provider_limit', 'request_too_large']));
});

it('sends a playbook again after a reconnect, which drops tool results', async () => {
  const { server, session, runs } = await start({ delivery: 'result' });
  await server.speak('Money back.', [calls(loadSkill('refunds')), ANSWER]);
  await server.dropConnection();
  // The plugin loses its first event after a reconnect. On a call, that is a frame of audio.
  session.clearUserTurn();
  const [first] = await server.speak('Go on.', [calls(refund('a')), ANSWER]);
  expect([first.results, copies(first, REFUND_TEXT), runs.length]).toEqual([{}, 1, 1]);
});

it('locks a tool whose playbook was truncated just before the response', async () => {
  const { server, runs } = await start(BY_RESULT);
  await server.speak('Money back.', [calls(loadSkill('refunds')), ANSWER]);
  await server.startSpeech();
  await server.truncate();
  const script = [calls(refund('unread')), calls(refund('read')), ANSWER];
  const requests = await server.play(script, () => server.endSpeech('Go on.'));
  expect(requests.map((request) => copies(request, REFUND_TEXT))).toEqual([0, 1, 1]);
  expect(runs.map(({ callId }) => callId)).toEqual(['read']);
});

it('keeps a note in place when the host replaces the context', async () => {
  const { server, agent, conversation } = await start(BY_RESULT);
  await server.speak('Hello.', [ANSWER]);
  conversation.load('refunds');
  const [before] = await server.speak('Money back.', [ANSWER]);
  await agent.updateChatCtx(agent.chatCtx.copy());
  const [after] = await server.speak('Thanks.', [ANSWER]);
  const positionIn = ({ texts }) => texts.findIndex((text) => text.includes(REFUND_TEXT));
  expect([positionIn(before), positionIn(after)]).toEqual([2, 2]);
});

it('keeps tools locked while the provider refuses their playbook', async () => {
  const { server, conversation, runs, problems } = await start(BY_RESULT);
  server.refuses = (item) => item.role === 'system';
  conversation.load('refunds');
  await server.speak('Money back.', [calls(refund('a')), ANSWER]);
  expect([runs, problems()[0]]).toEqual([[], 'update_failed']);
  server.refuses = () => false;
  await server.speak('Again.', [calls(refund('b')), ANSWER]);
  expect(runs).toHaveLength(1);
});

it('preloads from a transcript for the next request, since the reply has already begun', async () => {
  const { server } = await start({ preload: true });
  const [first] = await server.speak('Please process a customer refund.', [ANSWER]);
  const [next] = await server.speak('Yes.', [ANSWER]);
  expect([copies(first, REFUND_TEXT), copies(next, REFUND_TEXT)]).toEqual([0, 1]);
});

it('begins a turn when the host, not the provider, ends it', async () => {
  const { conversation, publish, delivery } = openShop();
  conversation.load('refunds');
  const server = await RealtimeServer.start({ turnDetection: null });
  const { session } = await startCall(conversation, server, {
    session: { turnHandling: { turnDetection: 'manual' } },
  });
  publish(delivery);
  const [request] = await server.play([ANSWER], () => session.commitUserTurn());
  expect(copies(request, "'refunds' was withdrawn")).toBe(1);
});

describe.each(['midSessionInstructionsUpdate', 'midSessionToolsUpdate', 'midSessionChatCtxUpdate'])(
  'a model without %s',
  (capability) => {
    const lacking = { [capability]: false };

    it("works with 'result' and 'fixed', and is sent nothing but results", async () => {
      const { server, conversation, runs } = await start(BY_RESULT, lacking);
      const script = [calls(refund('early')), calls(loadSkill('refunds')), calls(refund('a')), ANSWER];
      const requests = await server.speak('Money back.', script);
      expect(toolNames(requests[0])).toContain('process_refund');
      expect(requests[1].results.early).toContain("skill 'refunds'");

      conversation.load('delivery');
      const move = (id) => calls({ name: 'move-delivery', id });
      const [, told] = await server.speak('Move it.', [move('unread'), move('read'), ANSWER]);
      expect(told.results.unread).toContain(DELIVERY_TEXT);
      expect(runs.map(({ callId }) => callId)).toEqual(['a', 'read']);
      expect(new Set(changesSent(server))).toEqual(new Set(['function_call_output', 'response.create']));
    });

    it('starts with the skills that are loaded, keeps their versions, and says so', async () => {
      const loadRefunds = (conversation) => conversation.load('refunds');
      const { server, publish, refunds, problems, runs } = await start(BY_RESULT, lacking, loadRefunds);
      publish({ ...refunds, instructions: 'New text.' });
      const [, last] = await server.speak('Money back.', [calls(refund('a')), ANSWER]);
      expect([copies(last, REFUND_TEXT), copies(last, 'New text.'), runs.length]).toEqual([1, 0, 1]);
      expect(problems()).toEqual(['update_deferred']);
    });

    it.each([
      [{ delivery: 'result' }, {}, "toolList: 'fixed'"],
      [{ toolList: 'fixed' }, {}, "delivery: 'result'"],
      [{ ...BY_RESULT, handoffs: { other: agent({ systemPrompt: 'Other.' }) } }, {}, 'handoff'],
      [{ ...BY_RESULT, preload: true }, {}, 'preload'],
      [BY_RESULT, { maxTools: 5 }, 'do not all fit'],
    ])('refuses what it could not follow (%#)', async (agentOptions, limits, advice) => {
      const model = new realtime.RealtimeModel({ apiKey: 'test' });
      Object.assign(model.capabilities, lacking);
      const session = newSession({ llm: model });
      await expect(
        withSkills(openShop(agentOptions).conversation, { session, ...limits }),
      ).rejects.toMatchObject({
        code: 'unsupported_model',
        message: expect.stringContaining(advice),
      });
    });
  },
);

it('refuses a duplex model', async () => {
  const session = newSession({ llm: new realtime.GPTLiveModel({ apiKey: 'test' }) });
  expect(session.llm).toBeInstanceOf(llm.RealtimeModel);
  await expect(withSkills(openShop(BY_RESULT).conversation, { session })).rejects.toMatchObject({
    code: 'unsupported_model',
    message: expect.stringContaining('duplex'),
  });
});
