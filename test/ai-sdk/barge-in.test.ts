import { describe, expect, it } from 'vitest';
import { agent, tool } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import {
  ANSWER,
  calls,
  chat,
  ENTRY_POINTS,
  everything,
  load,
  refund,
  resuming,
  scripted,
  user,
} from './support.js';

describe.each(Object.keys(ENTRY_POINTS))('an abort in %s', (entry) => {
  it('cancels the running tool, and the next turn knows what happened', async () => {
    const { options, runs } = shop();
    const bargeIn = new AbortController();
    let toolSignal;
    const slow = tool({
      name: 'slow',
      handler(_args, { signal }) {
        toolSignal = signal;
        bargeIn.abort();
        return new Promise(() => {});
      },
    });
    const server = await scripted('Anthropic');
    const line = chat(server, resuming(agent({ ...options, tools: [slow], delivery: 'result' })), { entry });

    const script = [calls(load('refunds')), calls(refund('r')), calls({ name: 'slow', id: 's' })];
    await line.turn('Money back.', script, { abortSignal: bargeIn.signal }).catch(() => {});
    expect(toolSignal.aborted).toBe(true);
    expect(server.requests).toHaveLength(3);

    // The host has none of the aborted turn's messages.
    line.messages.length = 1;
    const [next] = await line.turn('Wait!', [ANSWER]);
    const [later] = await line.turn('Fine.', [ANSWER]);
    expect(everything(next)).toContain(
      'you called process_refund with {"amount":20}. Its result: {"done":"process_refund"}',
    );
    expect(everything(next)).toMatch(/you called slow.*may or may not/);
    expect(everything(next).split(REFUND_TEXT)).toHaveLength(2);
    expect(later.texts.slice(0, next.texts.length)).toEqual(next.texts);
    expect(later.texts).toHaveLength(next.texts.length + 2);
    expect(runs).toHaveLength(1);
  });

  it('tells of a tool whose answer was cut short while it was spoken', async () => {
    const line = chat(await scripted(), resuming(agent(shop().options)), { entry });
    await line.turn('Where is it?', [
      calls({ name: 'find_order', id: 'f' }),
      { text: 'It comes on Friday.' },
    ]);
    line.messages.splice(1, Infinity, { role: 'assistant', content: 'It comes' });
    const [next] = await line.turn('Hello?', [ANSWER]);
    expect(next.texts.at(-1)).toContain('you called find_order');
  });

  it('reports nothing of a turn that finished, to a host that keeps only the text', async () => {
    const conversation = agent(shop().options).conversation();
    const line = chat(await scripted(), () => conversation, { entry });
    await line.turn('Where is it?', [calls({ name: 'find_order', id: 'f' }), ANSWER]);
    line.messages.splice(1, 2);
    const [next] = await line.turn('Thanks.', [ANSWER]);
    expect(next.texts).toEqual(['Where is it?', 'Done.', 'Thanks.']);
  });
});

it("tells the model of a tool that ran before the provider's error", async () => {
  const conversation = agent(shop().options).conversation();
  const line = chat(await scripted(), () => conversation);
  await expect(line.turn('Hi.', [calls({ name: 'find_order', id: 'f' }), { status: 400 }])).rejects.toThrow(
    'scripted',
  );
  const [next] = await line.turn('Hello?', [ANSWER]);
  expect(next.texts.at(-1)).toContain('you called find_order');
});

it('answers a call that an abort left open in the messages', async () => {
  const { options, runs } = shop();
  const line = chat(await scripted('Anthropic'), () => agent(options).conversation());
  const open = { type: 'tool-call', toolCallId: 'open', toolName: 'find_order', input: {} };
  line.messages.push(user('Where is it?'), { role: 'assistant', content: [open] });
  const [next] = await line.turn('Never mind.', [ANSWER]);
  expect(JSON.parse(next.results.open).status).toBe('cancelled');
  expect(runs).toEqual([]);
});

it('tells of a tool that was still running when the state was saved', async () => {
  let state;
  const slow = tool({
    name: 'slow',
    handler() {
      state = JSON.stringify(first);
    },
  });
  const support = agent({ systemPrompt: 'Support.', tools: [slow] });
  const first = support.conversation();
  const server = await scripted();
  await chat(server, () => first).turn('Hi.', [calls({ name: 'slow', id: 's' }), ANSWER]);
  const [next] = await chat(server, () => support.conversation({ state })).turn('Hello?', [ANSWER]);
  expect(next.texts.at(-1)).toMatch(/you called slow.*may or may not/);
});

it('does not move a note to a later message with the same words', async () => {
  const line = chat(await scripted(), resuming(agent(shop().options)));
  await line.turn('Find it.', [calls({ name: 'find_order', id: 'f' }), { status: 400 }]).catch(() => {});
  const [told] = await line.turn('Yes.', [{ text: 'Refund order 99?' }]);
  line.messages.splice(0, 2);
  const [later] = await line.turn('Yes.', [ANSWER]);
  expect(told.texts.at(-1)).toContain('you called find_order');
  expect(later.texts).toEqual(['Refund order 99?', 'Yes.']);
});
