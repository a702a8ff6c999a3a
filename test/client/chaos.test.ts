import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { inRepo, workspace } from '../cli/support.js';
import { publishedAgent, publishedSkill, refs } from '../server/helpers.js';
import { startPostgres } from '../support/postgres.mjs';
import { onPostgres } from '../support/registry.js';
import { spawnServer } from '../support/server-process.js';
import { startProxy } from './proxy.js';
import { eventually, filesIn } from './support.js';

const adminKey = 'an-admin-key-for-the-chaos-test-0123456789';

function startWorker(options) {
  const child = spawn(process.execPath, [inRepo('test/client/chaos-worker.mjs')], {
    env: { OPTIONS: JSON.stringify({ heartbeatMs: 500, ...options }) },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const worker = {
    options,
    report: { turns: 0, failures: [], rounds: [] as number[], errors: [], state: '' },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
  createInterface({ input: child.stdout }).on('line', (line) => {
    worker.report = JSON.parse(line);
  });
  onTestFinished(worker.kill);
  return worker;
}

/** A PostgreSQL of its own, two replicas and three workers, each a process. A proxy is the load balancer. */
async function startFleet() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  async function startReplica() {
    const replica = await spawnServer({ databaseUrl: postgres.url, adminKey });
    const admin = createClient({ url: replica.url, apiKey: adminKey });
    onTestFinished(() => admin.close().then(() => replica.kill()));
    return { ...replica, admin };
  }
  const replicas = await Promise.all([startReplica(), startReplica()]);
  const { admin } = replicas[0];
  const skills = [
    await publishedSkill(admin, 'refunds', { instructions: 'Round 0.', tools: ['pay'] }),
    await publishedSkill(admin, 'returns', { instructions: 'Round 0.' }),
  ];
  await publishedAgent(admin, skills);
  const { key: apiKey } = await admin.keys.create({ name: 'production', role: 'worker' });
  const cli = workspace({ SKILLCUE_DATABASE_URL: postgres.url });
  const balancer = await startProxy(replicas[1].url);
  const workers = ['a', 'b', 'c'].map((workerName) =>
    startWorker({ url: balancer.url, apiKey, workerName, cacheDir: join(cli.dir, workerName) }),
  );
  return { postgres, replicas, startReplica, admin, skills, cli, balancer, workers };
}

test.runIf(onPostgres)(
  'through each fault no turn fails, and every worker converges',
  async () => {
    const { postgres, replicas, startReplica, admin, skills, cli, balancer, workers } = await startFleet();
    const everyWorker = (check) => eventually(() => workers.map(({ report }) => check(report)));
    async function publish(round: number) {
      for (const { id } of skills) await admin.skills.update(id, { instructions: `Round ${round}.` });
      await admin.skills.publishMany({ skills: refs(...skills) });
    }
    async function converge(round: number) {
      await everyWorker(({ rounds, state }) => expect([rounds.at(-1), state]).toEqual([round, 'current']));
      await eventually(async () => expect(await admin.workers.list()).toMatchObject({ live: 3, total: 3 }));
      expect(workers.flatMap(({ report }) => report.failures)).toEqual([]);
    }
    async function serveWhileStale() {
      await everyWorker(({ state }) => expect(state).toBe('stale'));
      const turns = Math.max(...workers.map(({ report }) => report.turns));
      await everyWorker((report) => expect(report.turns).toBeGreaterThan(turns));
    }
    async function restartWorker(at: number, meanwhile = async () => {}) {
      await workers[at].kill();
      expect(workers[at].report.failures).toEqual([]);
      await meanwhile();
      workers[at] = startWorker(workers[at].options);
    }
    await converge(0);
    await publish(1);
    await converge(1);
    expect((await cli.run('backup old.gz')).code).toBe(0);

    // PostgreSQL crashes, and a worker restarts during the outage.
    await postgres.stop({ crash: true });
    await restartWorker(0);
    await serveWhileStale();
    await postgres.start();
    await eventually(() => admin.me());
    await publish(2);
    await converge(2);

    // The workers' replica is killed, and they miss a publish.
    await replicas[1].kill();
    await publish(3);
    await serveWhileStale();
    const replacement = await startReplica();
    balancer.target = replacement.url;
    await converge(3);

    // It freezes, with their streams open.
    replacement.child.kill('SIGSTOP');
    await publish(4);
    await serveWhileStale();
    balancer.target = replicas[0].url;
    await converge(4);
    replacement.child.kill('SIGCONT');

    // A cache is corrupted while its worker is down.
    await restartWorker(1, async () => {
      for (const path of await filesIn(workers[1].options.cacheDir))
        await writeFile(path, (await readFile(path, 'utf8')).replaceAll(/Round \d/g, 'Round 9'));
    });
    await converge(4);
    expect(workers[1].report.errors).toContain('cache_failed');

    // An older backup is restored under the running replicas, and history goes on from there.
    expect((await cli.run('restore old.gz --force')).code).toBe(0);
    await converge(1);
    await publish(5);
    await converge(5);

    expect(workers.map(({ report }) => report.rounds)).toEqual([
      [1, 2, 3, 4, 1, 5],
      [4, 1, 5],
      [0, 1, 2, 3, 4, 1, 5],
    ]);
  },
  240_000,
);
