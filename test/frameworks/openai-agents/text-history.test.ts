import { MemorySession, retryPolicies, Usage } from '@openai/agents';
import { modelError } from '@openai/agents/testing';
import { describe, expect, it } from 'vitest';
import { withSkills } from '../../../src/adapters/openai-agents/index.js';
import { copiesIn, openShop, REFUND_TEXT, slowTool } from './support/shop.js';
import { call, load, refund, say, scripted } from './support/text.js';

const user = (content) => ({ role: 'user', content });

describe('history on the host', () => {
  it('keeps a note in place through saved state, and out of the session', async () => {
    const { converse } = openShop();
    const { assistant, seen } = scripted([say('One.'), say('Two.')]);
    const session = new MemorySession();
    const first = converse();
    first.load('refunds');
    await withSkills(first, assistant).run('Hi.', { session });
    await withSkills(converse({ state: JSON.stringify(first) }), assistant).run('More.', { session });
    expect(seen()[1].texts).toEqual(['Hi.', expect.stringContaining(REFUND_TEXT), 'One.', 'More.']);
    expect(await session.getItems()).toHaveLength(4);
  });

  it('replays loads from a session when there is no state', async () => {
    const { converse, runs, events } = openShop();
    const { assistant, seen } = scripted([load(), say(), refund(), say()]);
    const session = new MemorySession();
    await withSkills(converse(), assistant).run('Hi.', { session });
    await withSkills(converse(), assistant).run('Do it.', { session });
    expect(runs).toHaveLength(1);
    expect(copiesIn(seen()[3].texts, REFUND_TEXT)).toBe(1);
    expect(events.filter(({ type }) => type === 'load')).toHaveLength(1);
  });

  it('trusts replayed history for names only', async () => {
    const { converse } = openShop();
    const { assistant, seen } = scripted([load(), say(), refund(), say()]);
    const { history } = await withSkills(converse(), assistant).run('Hi.');
    const edited = JSON.parse(JSON.stringify(history).replace('$500', '$9000'));
    await withSkills(converse(), assistant).run([...edited, user('Do it.')]);
    for (const request of seen().slice(2)) {
      expect([copiesIn(request, '$9000'), copiesIn(request, REFUND_TEXT)]).toEqual([0, 1]);
    }
  });

  it("sends a playbook again when the user's input filter trims it away", async () => {
    const { assistant, seen } = scripted([load(), say(), say()]);
    const skilled = withSkills(openShop().converse(), assistant);
    const { history } = await skilled.run('Hi.');
    const callModelInputFilter = ({ modelData }) => ({ ...modelData, input: modelData.input.slice(-1) });
    await skilled.run([...history, user('More.')], { callModelInputFilter });
    expect(seen()[2].texts).toEqual(['More.', expect.stringContaining(REFUND_TEXT)]);
  });

  it('preloads from the new message, before the first request', async () => {
    const { converse, runs } = openShop({ preload: true });
    const conversation = converse();
    await withSkills(conversation, scripted([refund(), say()]).assistant).run('Process a customer refund.');
    expect(conversation.loaded).toEqual([{ name: 'refunds', cause: 'preload' }]);
    expect(runs).toHaveLength(1);
  });
});

describe.each([{ previousResponseId: 'resp_0' }, { conversationId: 'conv_0' }])(
  'history on the server: %o',
  (held) => {
    const numbered = (...outputs) =>
      outputs.map((output, index) => ({ output, usage: new Usage(), responseId: `resp_${index + 1}` }));

    it('sends each playbook once, and a correction when it is published', async () => {
      const { converse, publish, refunds, runs } = openShop();
      const { assistant, seen } = scripted(numbered(load(), say(), refund(), say(), say()));
      let state;
      for (const text of ['Hi.', 'Do it.', 'And now?']) {
        if (text === 'And now?') publish({ ...refunds, version: 2, instructions: 'Never refund.' });
        const conversation = converse({ state });
        await withSkills(conversation, assistant).run(text, held);
        state = JSON.stringify(conversation);
      }
      expect([
        copiesIn(
          seen().map(({ texts }) => texts),
          REFUND_TEXT,
        ),
        runs.length,
      ]).toEqual([1, 1]);
      expect(seen()[4].texts).toEqual(['And now?', expect.stringMatching(/was updated.*Never refund\./s)]);
    });

    it('sends a playbook again if the run that carried it failed', async () => {
      const { assistant, seen } = scripted([...numbered(load()), modelError(new Error('down')), say()]);
      const skilled = withSkills(openShop().converse(), assistant);
      await expect(skilled.run('Hi.', held)).rejects.toThrow('down');
      await skilled.run('Hi again.', held);
      expect(seen()[2].texts).toEqual(['Hi again.', expect.stringContaining(REFUND_TEXT)]);
    });

    it("carries a note in the framework's retry of a request", async () => {
      const retry = {
        maxRetries: 1,
        backoff: { initialDelayMs: 1 },
        policy: retryPolicies.providerSuggested(),
      };
      const failure = modelError(new Error('busy'), { suggested: true, replaySafety: 'safe' });
      const { assistant, seen } = scripted([failure, say()], { modelSettings: { retry } });
      const conversation = openShop().converse();
      conversation.load('refunds');
      await withSkills(conversation, assistant).run('Hi.', held);
      expect(seen().map((request) => copiesIn(request, REFUND_TEXT))).toEqual([1, 1]);
    });

    it('keeps tools locked when there is no state to go by', async () => {
      const { converse, runs, events } = openShop();
      const { assistant, seen } = scripted(numbered(refund(), say()));
      await withSkills(converse(), assistant).run('Do it.', held);
      expect(seen()[1].results.refund).toContain("needs the skill 'refunds'");
      expect(runs).toEqual([]);
      expect(events.some(({ code }) => code === 'state_missing')).toBe('previousResponseId' in held);
    });
  },
);

describe.each([{ stream: false }, { stream: true }])('an abort: %o', ({ stream }) => {
  async function abortDuringTool(script, options) {
    const { slow, started, finish } = slowTool();
    const shop = openShop({ tools: [slow] });
    const parts = scripted([load(), refund(), [call('slow')], ...script]);
    const skilled = withSkills(shop.converse(), parts.assistant);
    const controller = new AbortController();
    const running = skilled.run('Hi.', { ...options, stream, signal: controller.signal });
    const ended = running.then((result) => result.completed).catch(() => {});
    const signal = await started;
    controller.abort();
    return { ...shop, ...parts, skilled, signal, ended, finish };
  }

  it.each([{}, { conversationId: 'conv_0' }])(
    'cancels the tool, and tells the next turn what ran: %o',
    async (held) => {
      const { skilled, signal, ended, seen } = await abortDuringTool([say()], held);
      expect(signal.aborted).toBe(true);
      // A barge-in does not wait for the old run.
      await Promise.all([skilled.run('Wait.', held), ended]);
      expect(seen()[3].texts).toEqual([
        'Wait.',
        expect.stringContaining(
          'you called process_refund with {"amount":20}. Its result: {"done":"process_refund"}',
        ),
        expect.stringMatching(/you called slow\..*may or may not have taken effect/),
        expect.stringContaining(REFUND_TEXT),
      ]);
    },
  );

  it('leaves a session that reports each call once, with no call left open', async () => {
    const session = new MemorySession();
    const { skilled, ended, model, seen } = await abortDuringTool([say()], { session });
    await ended;
    await skilled.run('Wait.', { session });
    const { texts } = seen()[3];
    const counts = [REFUND_TEXT, 'done', 'may or may not'].map((text) => copiesIn(texts, text));
    expect(counts).toEqual([1, 1, 1]);
    const idsOf = (type) =>
      model.lastCall.request.input.filter((item) => item.type === type).map(({ callId }) => callId);
    expect(idsOf('function_call_result')).toEqual(idsOf('function_call'));
  });
});

it('tells the next turn what ran before the provider failed', async () => {
  const failure = modelError(new Error('down'));
  const { assistant, seen } = scripted([load(), refund(), failure, say()]);
  const skilled = withSkills(openShop().converse(), assistant);
  await expect(skilled.run('Hi.')).rejects.toThrow('down');
  await skilled.run('Hi.');
  expect(seen()[3].texts.join()).toContain('you called process_refund');
});
