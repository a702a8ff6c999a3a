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
    expect(everything(next)).toContain('you called process_refund. Its result: {"done":"process_refund"}');
    expect(everything(next)).toMatch(/you called slow.*may or may not/);
    expect(everything(next).split(REFUND_TEXT)).toHaveLength(2);
    expect(later.texts.slice(0, next.texts.length)).toEqual(next.texts);
    expect(later.texts).toHaveLength(next.texts.length + 2);
    expect(runs).toHaveLength(1);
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
