import { llm } from '@livekit/agents';
import { describeRules } from '../../rules/rules-suite.js';
import { startCall } from './support/call.js';
import { RealtimeServer } from './support/realtime-server.js';
import { ScriptedLLM } from './support/scripted-llm.js';

describeRules('LiveKit pipeline', async (conversation) => {
  const { agent, turn } = await startCall(conversation, new ScriptedLLM());
  return { turn, forget: () => agent.updateChatCtx(llm.ChatContext.empty()) };
});

describeRules('LiveKit realtime, spoken', async (conversation) => {
  const server = await RealtimeServer.start();
  await startCall(conversation, server);
  return { turn: (text, replies) => server.speak(text, replies), forget: () => server.truncate() };
});

describeRules('LiveKit realtime, typed', async (conversation) => {
  const server = await RealtimeServer.start();
  const { session } = await startCall(conversation, server);
  return { turn: (text, replies) => server.type(session, text, replies), forget: () => server.truncate() };
});
