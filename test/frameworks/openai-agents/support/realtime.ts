import { once } from 'node:events';
import { OpenAIRealtimeBase, OpenAIRealtimeWebSocket, RealtimeAgent } from '@openai/agents/realtime';
import { ScriptedRealtimeTransport } from '@openai/agents/realtime/testing';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { createRealtimeSession } from '../../../../src/adapters/openai-agents/index.js';
import { RealtimeModel } from './realtime-model.js';

/** The framework's scripted transport. Its base class for real ones turns calls into events, and back. */
export async function scriptedTransport(model: RealtimeModel) {
  const transport = new ScriptedRealtimeTransport();
  const codec = Object.assign(new OpenAIRealtimeBase(), {
    emit: (...args) => transport.emit(...args),
    sendEvent: (event) => setImmediate((frame) => model.receive(JSON.parse(frame)), JSON.stringify(event)),
    connect({ initialSessionConfig }) {
      model.open((event) => setImmediate(() => codec._onMessage({ data: JSON.stringify(event) })));
      codec.updateSessionConfig(initialSessionConfig);
    },
  });
  for (const method of [
    'connect',
    'sendEvent',
    'sendMessage',
    'updateSessionConfig',
    'sendFunctionCallOutput',
  ]) {
    const record = transport[method].bind(transport);
    transport[method] = (...args) => {
      codec[method](...args);
      return record(...args);
    };
  }
  return transport;
}

/** The framework's real transport, on loopback. */
export async function webSocketTransport(model: RealtimeModel) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket) => {
    model.open((event) => socket.send(JSON.stringify(event)));
    socket.on('message', (frame) => model.receive(JSON.parse(String(frame))));
  });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return new OpenAIRealtimeWebSocket({ url: `ws://127.0.0.1:${server.address().port}` });
}

export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 2 });

export async function startCall(
  conversation,
  { connectBy = webSocketTransport, agent = {}, ...options } = {},
) {
  const model = new RealtimeModel();
  const transport = await connectBy(model);
  const voice = new RealtimeAgent({ name: 'Support', ...agent });
  const session = createRealtimeSession(conversation, voice, {
    transport,
    tracingDisabled: true,
    ...options,
  });
  const errors = [];
  session.on('error', (error) => errors.push(error));
  onTestFinished(() => {
    session.close();
    expect(errors).toEqual([]);
  });
  await session.connect({ apiKey: 'unused' });

  let lastMark;
  session.on('transport_event', ({ rate_limits }) => {
    lastMark = rate_limits?.[0].name ?? lastMark;
  });
  /** Resolves once the client has handled all that the server sent so far. */
  async function drain() {
    const name = crypto.randomUUID();
    model.emit('rate_limits.updated', { rate_limits: [{ name }] });
    await until(() => lastMark === name);
  }
  async function play(replies, begin) {
    const { played, requests } = model;
    const before = requests.length;
    model.replies.push(...replies);
    await begin();
    await until(() => model.played >= played + replies.length);
    await drain();
    return requests.slice(before);
  }
  const turn = (text, replies) => play(replies, () => session.sendMessage(text));
  return { model, transport, session, drain, play, turn };
}
