import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { near, percentile, playbook, SMALL_AGENT_SKILLS } from './cluster.mjs';

const now = () => Number(process.hrtime.bigint()) / 1e6;

/** From a publish's acknowledgement by one replica until the last worker, on either, would use it. */
export async function* measurePush(
  { replicas, admin, agent, skillIds, workerKey, dir },
  { workers, publishes },
) {
  const hosts = replicas.map(() => fork(near('./worker-host.mjs')));
  const ask = (messageFor) =>
    Promise.all(
      hosts.map(async (host, at) => {
        host.send(messageFor(at));
        return (await once(host, 'message'))[0].result;
      }),
    );
  const share = (at) => Math.floor((workers + at) / 2);
  await ask((at) => ({ command: 'start', url: replicas[at].url, apiKey: workerKey, dir, count: share(at) }));

  const times = { acknowledged: [], sent: [], confirmed: [] };
  const cpuMs = () => replicas.reduce((sum, replica) => sum + replica.cpuMs(), 0);
  const cpuBefore = cpuMs();
  for (let round = 0; round < publishes; round++) {
    const at = round % SMALL_AGENT_SKILLS;
    const text = playbook();
    await admin.skills.update(skillIds[at], { instructions: text });
    const { revision } = await admin.sync.revision();
    const arrivals = ask(() => ({ command: 'watch', revision }));
    const sent = now();
    await admin.skills.publish(skillIds[at]);
    const acknowledged = now();
    const last = Math.max(...(await arrivals));
    times.acknowledged.push(last - acknowledged);
    times.sent.push(last - sent);

    while ((await admin.workers.ofAgent(agent.id)).live < workers) await sleep(100);
    times.confirmed.push(now() - acknowledged);
    const [first, second] = await ask(() => ({ command: 'count', name: `skill-${at}`, text: text.trim() }));
    if (first + second !== workers) throw new Error(`Only ${first + second} workers serve the new text.`);
  }
  const cpuPerPublish = Math.round((cpuMs() - cpuBefore) / publishes);
  await ask(() => ({ command: 'stop' }));
  for (const host of hosts) host.disconnect();

  const spread = (values) => {
    const [p50, p99, max] = [0.5, 0.99, 1].map((share) => Math.round(percentile(values, share)));
    return `p50 ${p50}, p99 ${p99}, max ${max}`;
  };
  yield* Object.entries({
    'workers, publishes': `${workers}, ${publishes}`,
    'acknowledgement to last worker, ms': spread(times.acknowledged),
    'request to last worker, ms': spread(times.sent),
    'acknowledgement to "live on all" in the API, ms': spread(times.confirmed),
    "both replicas' CPU for a publish, with reports and status reads, ms": cpuPerPublish,
  });
}
