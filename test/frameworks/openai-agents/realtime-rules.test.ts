import { expect } from 'vitest';
import { describeRules } from '../../rules/rules-suite.js';
import { scriptedTransport, startCall, webSocketTransport } from './support/realtime.js';

for (const connectBy of [scriptedTransport, webSocketTransport]) {
  describeRules(`OpenAI Agents realtime, ${connectBy.name}`, async (conversation) => {
    const { model, turn, drain } = await startCall(conversation, { connectBy });
    return {
      turn,
      async forget() {
        for (const { id } of model.items) model.remove(id);
        await drain();
      },
      close: () => expect(model.refusals).toEqual([]),
    };
  });
}
