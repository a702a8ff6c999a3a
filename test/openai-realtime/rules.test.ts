import { expect } from 'vitest';
import WebSocket from 'ws';
import { attachRealtime, connectRealtime } from '../../src/adapters/openai-realtime/index.js';
import { describeRules } from '../rules/rules-suite.js';
import { startServer, until, userMessage } from './harness.js';

function lineOver(server, call, say) {
  const { requests, replies } = server.script;
  return {
    async turn(userText, script) {
      const before = requests.length;
      replies.push(...script);
      await say(userText);
      await until(() => expect(replies).toEqual([]));
      await server.session.settle();
      expect(requests).toHaveLength(before + script.length);
      return requests.slice(before);
    },
    async forget() {
      server.session.deleteItems(() => true);
      await server.session.settle();
    },
    close: () => call.close(),
  };
}

describeRules('Realtime, typed on our socket', async (conversation) => {
  const server = await startServer();
  const call = await connectRealtime(conversation, { apiKey: 'sk-test', url: server.url });
  return lineOver(server, call, (text) => {
    call.send(userMessage(text));
    call.send({ type: 'response.create' });
  });
});

describeRules("Realtime, spoken on the host's socket", async (conversation) => {
  const server = await startServer();
  const call = attachRealtime(conversation, new WebSocket(server.url));
  await call.ready;
  return lineOver(server, call, async (text) => {
    server.session.startSpeech();
    await server.session.settle();
    server.session.transcribe(server.session.stopSpeech(), text);
  });
});
