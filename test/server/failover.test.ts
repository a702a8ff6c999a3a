import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, serves } from '../client/support.js';
import { query, startPostgres } from '../support/postgres.mjs';
import { onPostgres, startRegistry } from '../support/registry.js';
import { AcknowledgedWrites } from './acknowledged-writes.js';
import { publishedAgent, publishedSkill, publishText } from './helpers.js';

async function startPair() {
  const primary = await startPostgres();
  onTestFinished(primary.close);
  const registry = await startRegistry({ databaseUrl: primary.url });
  onTestFinished(registry.close);
  const refunds = await publishedSkill(registry.admin, 'refunds', { instructions: 'On both.' });
  await publishedAgent(registry.admin, [refunds]);
  const standby = await startPostgres({ standbyOf: primary.url });
  onTestFinished(standby.close);
  return { primary, standby, registry, refunds };
}

describe.runIf(onPostgres)('when a standby takes over', () => {
  test('promise 1: a synchronous one has every acknowledged write', async () => {
    const { primary, standby, registry, refunds } = await startPair();
    await query(primary.url, "alter system set synchronous_standby_names = '*'");
    await query(primary.url, 'select pg_reload_conf()');
    await eventually(async () =>
      expect(await query(primary.url, 'select sync_state from pg_stat_replication')).toEqual([
        { sync_state: 'sync' },
      ]),
    );
    const writes = new AcknowledgedWrites();
    let left = 20;
    let crashed: Promise<void> | undefined;
    await writes.run(registry.admin, refunds.id, () => {
      if (--left === 0) crashed = primary.stop({ crash: true });
    });
    await crashed;
    await standby.takeOver();
    expect(await writes.verify(registry.admin)).toBeGreaterThanOrEqual(20);
  });

  test('promise 3: workers follow one that lagged, though it uses their revisions again', async () => {
    const { primary, standby, registry, refunds } = await startPair();
    const running = await registry.client({ heartbeatMs: 500 }).agent('support');
    const cacheDir = registry.dir;
    await standby.stop();
    await publishText(registry.admin, refunds.id, 'Lost with the primary.');
    await serves(running, 'Lost with the primary.');
    const stopped = registry.client({ cacheDir });
    await stopped.agent('support');
    await stopped.close();

    await primary.stop({ crash: true });
    await standby.start();
    await standby.takeOver();
    await serves(running, 'On both.');
    expect((await publishText(registry.admin, refunds.id, 'After the failover.')).active.number).toBe(2);
    await serves(running, 'After the failover.');
    await serves(await registry.client({ cacheDir }).agent('support'), 'After the failover.');
  });
});
