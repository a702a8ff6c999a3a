import { expect, test } from 'vitest';
import { retryDelayMs } from '../../src/client/live/backoff.js';

test.each([
  [0, 100],
  [1, 200],
  [5, 3200],
  [6, 5000],
  [100_000, 5000],
])('after %i failures, workers retry at scattered times within %i ms', (failures, most) => {
  const delays = Array.from({ length: 200 }, () => retryDelayMs(failures));
  expect(Math.min(...delays)).toBeGreaterThanOrEqual(most / 2);
  expect(Math.max(...delays)).toBeLessThanOrEqual(most);
  expect(Math.max(...delays) - Math.min(...delays)).toBeGreaterThan(most / 4);
});
