import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'skillcue/client';
import { percentile, playbook, SMALL_AGENT_SKILLS } from './cluster.mjs';

const CHANGES = 5;
const COLD_STARTS = 3;

/** What a one-skill change costs a worker on a small agent and on a large one, and the replicas' memory. */
export async function* measureScale(cluster, { skills }) {
  const { replicas, workerKey } = cluster;
  const large = await cluster.addAgent('large', skills);
  yield [`one change of ${SMALL_AGENT_SKILLS} skills`, await costOfChange(cluster, cluster.agent)];
  yield [`one change of ${skills} skills`, await costOfChange(cluster, large)];
  for (const { url } of replicas) {
    const clients = Array.from({ length: COLD_STARTS }, () => createClient({ url, apiKey: workerKey }));
    await Promise.all(clients.map((client) => client.agent(large.id)));
    await Promise.all(clients.map((client) => client.close()));
  }
  const peaks = () => replicas.map((replica) => replica.peakMb()).join(' and ');
  yield [`peak memory of each replica, after all writes and ${COLD_STARTS} cold starts at once, MB`, peaks()];
  // As for hosted chat and the console's checks, this holds every skill's text and a search index.
  for (const { url } of replicas) {
    const client = createClient({ url, apiKey: cluster.adminKey, timeoutMs: 120_000 });
    await client.checks.preview(large.id, { message: 'topic 7' });
    await client.close();
  }
  yield ['the same, once each has also run the large agent itself, MB', peaks()];
}

async function costOfChange({ replicas, admin, workerKey, skillIds, dir }, agent) {
  const wire = await countingProxy(replicas[1].url);
  const cacheDir = join(dir, agent.name);
  // The longest heartbeat, so that none is counted.
  const client = createClient({ url: wire.url, apiKey: workerKey, cacheDir, heartbeatMs: 60_000 });
  await client.agent(agent.id);
  const costs = [];
  for (const id of skillIds.slice(0, CHANGES)) {
    await admin.skills.update(id, { instructions: playbook() });
    const before = { bytes: wire.bytes, files: filesIn(cacheDir), cpu: process.cpuUsage() };
    await admin.skills.publish(id);
    do await sleep(700);
    while ((await admin.workers.ofAgent(agent.id)).live < 1);
    const { user, system } = process.cpuUsage(before.cpu);
    const written = [...filesIn(cacheDir)].filter(([file]) => !before.files.has(file));
    const disk = written.reduce((sum, [, size]) => sum + size, 0);
    costs.push({ bytes: wire.bytes - before.bytes, disk, cpuMs: Math.round((user + system) / 1000) });
  }
  await client.close();
  wire.close();
  const median = (field) =>
    percentile(
      costs.map((cost) => cost[field]),
      0.5,
    );
  return `${median('bytes')} bytes on the wire, ${median('disk')} to disk, ${median('cpuMs')} ms of CPU with the publisher's`;
}

/** A file that was replaced has a new inode, and so a new key. */
function filesIn(dir) {
  const stats = readdirSync(dir, { recursive: true }).map((path) => statSync(join(dir, path)));
  return new Map(
    stats.filter((stat) => stat.isFile()).map((stat) => [`${stat.ino} ${stat.size}`, stat.size]),
  );
}

/** Counts both directions, with headers. */
async function countingProxy(target) {
  const { hostname, port } = new URL(target);
  const server = createServer((near) => {
    const far = connect(port, hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on('data', (chunk) => {
        proxy.bytes += chunk.length;
      });
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = { url: `http://127.0.0.1:${server.address().port}`, bytes: 0, close: () => server.close() };
  return proxy;
}
