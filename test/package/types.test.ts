import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('gives users of the built package the types in usage/', () => {
  const args = ['node_modules/typescript/bin/tsc', '-p', 'test/package/usage'];
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});
