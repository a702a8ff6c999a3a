import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// The last release for Node 20, 1.5.18, is no stand-in: it calls GitHub even with telemetry off.
const [major, minor] = process.versions.node.split('.').map(Number);
const canRun = major > 22 || (major === 22 && minor >= 20);
if (!canRun)
  console.warn(`SKIPPING the skills CLI's tests: it needs Node 22.20, and this is ${process.version}.`);

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  test: { testTimeout: 60_000, provide: { canRun } },
});
