import { defineConfig } from 'vitest/config';

/** An install from git first installs every development dependency, and builds. */
const TIMEOUT_MS = 15 * 60_000;

export default defineConfig({
  root: import.meta.dirname,
  test: {
    testTimeout: TIMEOUT_MS,
    hookTimeout: TIMEOUT_MS,
    // Shows the sizes of passing tests too.
    reporters: 'verbose',
    env: { NO_COLOR: '1' },
  },
});
