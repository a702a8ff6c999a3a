// Many workers in one process. Each is a client of its own, with its own connections, agent and disk cache.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'skillcue/client';

const workers = [];

const commands = {
  async start({ url, apiKey, dir, count }) {
    for (let at = 0; at < count; at++) {
      const client = createClient({ url, apiKey, cacheDir: join(dir, `${process.pid}-${at}`) });
      workers.push({ client, agent: await client.agent('small') });
    }
  },
  /** Gives the time, on the clock that all processes share, at which the last worker passed `revision`. */
  async watch({ revision }) {
    for (const { client } of workers) while (client.status()[0].revision <= revision) await sleep(1);
    return Number(process.hrtime.bigint()) / 1e6;
  },
  /** Counts the workers on which a new conversation gets the text. */
  async count({ name, text }) {
    const loads = workers.map(({ agent }) => agent.conversation().step().call('skill', { name }));
    return (await Promise.all(loads)).filter((result) => result.includes(text)).length;
  },
  async stop() {
    await Promise.all(workers.map(({ client }) => client.close()));
  },
};

process.on('message', async ({ command, ...input }) =>
  process.send({ result: await commands[command](input) }),
);
process.on('disconnect', () => process.exit());
