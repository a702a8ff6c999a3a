import type { Driver, ModelRequest } from './driver.js';

/** A host with a loop of its own. */
export const coreDriver: Driver = (conversation) => {
  let history: string[] = [];
  let results: Record<string, string> = {};
  return {
    async turn(userText, replies) {
      await conversation.beginTurn(userText);
      history.push(userText);
      const requests: ModelRequest[] = [];
      for (const reply of replies) {
        const step = conversation.step({ history });
        history.push(...step.notes);
        const { instructions, tools } = step;
        requests.push({ instructions, tools: [...tools], texts: [...history], results: { ...results } });
        if ('text' in reply) {
          history.push(reply.text);
          break;
        }
        const answered = reply.calls.map(async ({ name, args = {}, id }) => {
          results[id] = await step.call(name, args, { callId: id });
          return results[id];
        });
        history.push(...(await Promise.all(answered)));
      }
      return requests;
    },
    forget() {
      history = [];
      results = {};
    },
  };
};
