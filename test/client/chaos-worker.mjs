// A worker that takes turns without pause, and prints a line of JSON after each batch of them.
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from 'skillcue';
import { createClient } from 'skillcue/client';

const report = { turns: 0, failures: [], rounds: [], errors: [], state: '' };
const client = createClient({
  ...JSON.parse(process.env.OPTIONS),
  onError: ({ code }) => report.errors.push(code),
});
const skillTools = [tool({ name: 'pay', description: 'Pays.', handler: () => 'paid' })];
const support = await client.agent('support', { skillTools, delivery: 'prompt' });
const longCall = support.conversation();

async function takeTurn(conversation) {
  await conversation.beginTurn('A refund, please.');
  for (const name of ['refunds', 'returns']) conversation.load(name);
  const step = conversation.step();
  const rounds = [...step.instructions.matchAll(/Round (\d+)\./g)].map(([, round]) => Number(round));
  if (rounds.length !== 2 || rounds[0] !== rounds[1]) throw new Error(`A torn snapshot: ${rounds}`);
  const result = await step.call('pay', {});
  if (result !== 'paid') throw new Error(result);
  if (report.rounds.at(-1) !== rounds[0]) report.rounds.push(rounds[0]);
  report.turns++;
}

for (;;) {
  for (const conversation of [() => longCall, () => support.conversation()]) {
    try {
      await takeTurn(conversation());
    } catch (error) {
      report.failures.push(String(error));
    }
  }
  report.state = client.status()[0].state;
  console.log(JSON.stringify(report));
  await sleep(20);
}
