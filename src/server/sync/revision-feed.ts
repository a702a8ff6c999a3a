import type { Revision } from '../../protocol/sync.js';
import type { Db } from '../db/tables.js';

/** How often a waiting poll looks for a write made by another process. */
const RECHECK_MS = 2000;

/** Holds long polls until their organization's stamp changes. */
export class RevisionFeed {
  readonly #db: Db;
  readonly #sleepers = new Map<() => void, string>();
  #closed = false;

  constructor(db: Db) {
    this.#db = db;
  }

  async wait(
    organizationId: string,
    after: string | undefined,
    waitMs: number,
    gone: AbortSignal,
  ): Promise<Revision> {
    const deadline = performance.now() + waitMs;
    for (;;) {
      const current = await this.#db
        .selectFrom('organizations')
        .select(['revision', 'stamp'])
        .where('id', '=', organizationId)
        .executeTakeFirstOrThrow();
      const leftMs = deadline - performance.now();
      if (current.stamp !== after || leftMs <= 0 || gone.aborted || this.#closed) return current;
      await this.#sleep(organizationId, Math.min(leftMs, RECHECK_MS));
      if (gone.aborted) return current;
    }
  }

  /** Call after a commit. */
  notify(organizationId: string): void {
    for (const [wake, waitingOn] of this.#sleepers) if (waitingOn === organizationId) wake();
  }

  /** Answers every poll now, so that none delays a shutdown. */
  close(): void {
    this.#closed = true;
    for (const wake of this.#sleepers.keys()) wake();
  }

  #sleep(organizationId: string, ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#sleepers.set(wake, organizationId);
    });
  }
}
