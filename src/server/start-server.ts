import { pino } from 'pino';
import { type DatabaseLocation, openDatabase } from './db/database.js';
import { createApp } from './http/app.js';
import { type Listener, listen } from './http/listener.js';
import { bootstrap, checkAdminKey } from './organizations/organizations.js';
import type { Services } from './services.js';
import { RevisionFeed } from './sync/revision-feed.js';

export const DEFAULT_PORT = 4700;

export interface ServerOptions extends DatabaseLocation {
  /** Default: 4700. With 0, any free port. */
  port?: number;
  /** Default: `127.0.0.1`. */
  host?: string;
  /** The key that a first start creates: 32 characters or more. Default: a random one. Later starts ignore it. */
  adminKey?: string;
  /** Default: `'info'`, one line for each request. */
  logLevel?: 'info' | 'error' | 'silent';
  /** The operator's settings, such as model providers. Default: `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Takes the log's JSON lines. Default: standard error. */
  log?: { write(line: string): void };
}

export interface RunningServer {
  readonly url: string;
  /** Whether this start created the first organization. */
  readonly firstStart: boolean;
  /** Set only on the first start; the registry keeps nothing but its hash. */
  readonly adminKey: string | undefined;
  /** Finishes the requests under way, and closes the database. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { port = DEFAULT_PORT, host = '127.0.0.1', adminKey, logLevel = 'info' } = options;
  if (adminKey !== undefined) checkAdminKey(adminKey);
  const database = await openDatabase(options);
  const { db, notifications } = database;
  const feed = new RevisionFeed(db);
  const logger = pino({ level: logLevel }, options.log ?? process.stderr);

  const stopping = new AbortController();
  const flushes: (() => Promise<void> | void)[] = [];
  const services: Services = {
    db,
    notifications,
    feed,
    logger,
    env: options.env ?? process.env,
    closing: stopping.signal,
    onClose: (flush) => void flushes.push(flush),
  };

  let listener: Listener | undefined;
  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    stopping.abort();
    feed.close();
    await listener?.close();
    for (const flush of flushes) await flush();
    await database.close();
  }
  try {
    await database.listen();
    // The port comes first: failing on it after making the key would lose that key unseen.
    listener = await listen(createApp(services), port, host);
    const created = await bootstrap(db, adminKey);
    return {
      url: listener.url,
      firstStart: created !== undefined,
      adminKey: created?.adminKey,
      close: () => (closing ??= shutDown()),
    };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
