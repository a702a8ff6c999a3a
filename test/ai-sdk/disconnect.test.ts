import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { streamText } from 'ai';
import { expect, it, onTestFinished, vi } from 'vitest';
import { withSkills } from '../../src/adapters/ai-sdk/index.js';
import { agent } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import { ANSWER, calls, chat, everything, load, refund, scripted, user } from './support.js';

it("keeps a turn's state when the browser hangs up on the documented route", async () => {
  const support = agent({ ...shop().options, delivery: 'result' });
  const server = await scripted();
  server.script.push(calls(load('refunds')), calls(refund('r')), {
    text: 'Refunded.',
    until: new Promise(() => {}),
  });

  let state;
  async function route(request) {
    const conversation = support.conversation();
    const save = () => {
      state = JSON.stringify(conversation);
    };
    request.signal.addEventListener('abort', save);
    const options = await withSkills(conversation, {
      model: server.model,
      messages: [user('Money back.')],
      abortSignal: request.signal,
      onFinish: save,
      onError: save,
    });
    return streamText(options).toUIMessageStreamResponse();
  }
  // This server aborts with a string, at which `ai` 6 calls none of its callbacks.
  const host = createServer(getRequestListener(route, { overrideGlobalObjects: false }));
  await once(host.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void host.close());
  const { body } = await fetch(`http://127.0.0.1:${host.address().port}`);
  for await (const text of body.pipeThrough(new TextDecoderStream())) if (text.includes('text-delta')) break;
  await vi.waitUntil(() => state, 5000);

  const line = chat(server, () => support.conversation({ state }));
  line.messages.push(user('Money back.'));
  const [next] = await line.turn('Hello?', [ANSWER]);
  expect(everything(next)).toContain(REFUND_TEXT);
  expect(everything(next)).toContain('you called process_refund');
});
