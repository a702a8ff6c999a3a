import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { attempt, suiteFolder } from './support/commands.js';
import { packTarball } from './support/sources.js';

const folder = suiteFolder();
const bin = (name: string) => join(import.meta.dirname, 'node_modules/.bin', name);
let tarball: string;
beforeAll(async () => {
  tarball = await packTarball(folder);
});

it('leaves publint nothing to say', async () => {
  const { stdout, status } = await attempt(folder, [bin('publint'), 'run', tarball, '--strict']);
  expect(stdout).toContain('All good!');
  expect(status).toBe(0);
});

it('has the right types for every entry point, by attw', async () => {
  const { stdout, status } = await attempt(folder, [bin('attw'), tarball, '--profile', 'esm-only']);
  expect(status, stdout).toBe(0);
});
