const FAILURES_TO_OPEN = 5;
const COOLDOWN_MS = 30_000;

/** Spares callers the wait for an endpoint that keeps failing. */
export class Breaker {
  #failures = 0;
  #closedAgainAt = 0;

  /** Returns 0 if a call may go ahead, else the milliseconds until one may. */
  admit(): number {
    if (this.#failures < FAILURES_TO_OPEN) return 0;
    const waitMs = this.#closedAgainAt - Date.now();
    if (waitMs > 0) return waitMs;
    // This call is the one probe. Restarting the cooldown holds the others back, even if it never reports.
    this.#closedAgainAt = Date.now() + COOLDOWN_MS;
    return 0;
  }

  record(endpointIsUp: boolean): void {
    this.#failures = endpointIsUp ? 0 : this.#failures + 1;
    this.#closedAgainAt = Date.now() + COOLDOWN_MS;
  }
}
