const RETRY_MS = { min: 100, max: 5000 };

/** Doubles with each failure in a row. The jitter keeps a fleet from coming back all at once. */
export function retryDelayMs(failures: number): number {
  return Math.min(RETRY_MS.min * 2 ** failures, RETRY_MS.max) * (0.5 + Math.random() / 2);
}
