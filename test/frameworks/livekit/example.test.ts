import { expect, it } from 'vitest';
import { agentFor } from '../../../examples/livekit-voice/call.js';
import { ANSWER, calls, newSession, until, useSkill } from './support/call.js';
import { startChatServer } from './support/chat-server.js';
import { RealtimeServer } from './support/realtime-server.js';

async function answer({ llm, script }) {
  const session = newSession({ llm });
  const [greeting] = await script.during([{ text: 'Hello.' }], async () => {
    await session.start({ agent: await agentFor(session) });
    await until(() => session.history.items.some(({ role }) => role === 'assistant'));
  });
  expect(greeting.instructions).toMatch(/kitchenware.*Greet the caller/s);
  return session;
}

it("refunds an order on the example's pipeline agent, then hangs up", async () => {
  const server = await startChatServer();
  const session = await answer(server);
  const refund = (id) => calls({ name: 'issue_refund', args: { order: 1001 }, id });
  const script = [refund('early'), calls(useSkill('refunds')), refund('paid'), ANSWER];
  const requests = await server.script.during(script, () =>
    session.run({ userInput: 'Refund 1001.' }).wait(),
  );
  expect(requests[1].results.early).toContain("needs the skill 'refunds'");
  expect(requests[2].instructions).toContain('Refund at most $100.');
  expect(requests[3].results.paid).toBe('{"refunded":40}');

  server.script.replies.push(calls({ name: 'end_call', id: 'end' }));
  session.generateReply({ userInput: 'Bye.' });
  await new Promise((resolve) => session.once('close', resolve));
});

it("moves a delivery on the example's realtime agent", async () => {
  const server = await RealtimeServer.start();
  await answer(server);
  const move = calls({ name: 'move_delivery', args: { order: 1002, day: 'Friday' }, id: 'move' });
  const [, , last] = await server.speak('Friday, please.', [calls(useSkill('delivery')), move, ANSWER]);
  expect(JSON.parse(last.results.move)).toMatchObject({ number: 1002, day: 'Friday' });
});
