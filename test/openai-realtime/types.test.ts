import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

function tsc(...args) {
  const options = { encoding: 'utf8' } as const;
  const { stdout, status } = spawnSync(
    process.execPath,
    ['node_modules/typescript/bin/tsc', ...args],
    options,
  );
  return { stdout, status };
}

it("agrees with the openai package's types, in the adapter and in the scripted server", () => {
  expect(tsc('--project', 'test/openai-realtime/types')).toEqual({ stdout: '', status: 0 });
});

it('publishes types that need neither openai nor @types/ws', () => {
  const entry = 'dist/adapters/openai-realtime/index.d.ts';
  const { stdout, status } = tsc('--ignoreConfig', '--listFilesOnly', '--module', 'nodenext', entry);
  expect([status, stdout.includes('connect-realtime.d.ts')]).toEqual([0, true]);
  expect(stdout).not.toMatch(/node_modules\/(openai|ws|@types\/ws)\//);
});
