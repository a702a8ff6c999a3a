import type { Logger } from 'pino';
import type { Notifications } from './db/notifications.js';
import type { Db } from './db/tables.js';
import type { RevisionFeed } from './sync/revision-feed.js';

/** What one running server gives to its features. */
export interface Services {
  readonly db: Db;
  /** Hears what `notify` sends, from this replica and the others. */
  readonly notifications: Notifications;
  readonly feed: RevisionFeed;
  readonly logger: Logger;
  /** The operator's settings. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Aborted as a shutdown begins: end streams and timers. */
  readonly closing: AbortSignal;
  /** Runs once requests have finished, before the database closes. */
  onClose(flush: () => Promise<void> | void): void;
}
