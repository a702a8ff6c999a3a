import pg from 'pg';
import type { Receiver } from './backend.js';
import { connectionConfig } from './postgres-pool.js';

export const CHANNEL = 'skillcue';

const RETRY_MS = 500;
/** A connection that only listens cannot tell silence from a broken network, so it asks. */
const PING_MS = 5000;

/** Holds one connection on LISTEN, and makes a new one whenever that is lost. */
export class PostgresListener {
  #client: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly url: string,
    private readonly receiver: Receiver,
  ) {}

  /** Resolves after the first attempt, whatever came of it. */
  async start(): Promise<void> {
    const client = new pg.Client({ ...connectionConfig(this.url), query_timeout: PING_MS });
    this.#client = client;
    client.on('error', () => this.#replace(client));
    client.on('notification', ({ payload }) => this.receiver.deliver(payload ?? ''));
    try {
      await client.connect();
      await client.query(`listen ${CHANNEL}`);
    } catch {
      return this.#replace(client);
    }
    if (this.#client !== client) return;
    this.#timer = setInterval(() => client.query('select').catch(() => this.#replace(client)), PING_MS);
    this.receiver.setListening(true);
  }

  stop(): void {
    clearTimeout(this.#timer);
    void this.#client?.end();
    this.#client = undefined;
  }

  #replace(client: pg.Client): void {
    if (this.#client !== client) return;
    this.stop();
    this.#timer = setTimeout(() => this.start(), RETRY_MS);
    this.receiver.setListening(false);
  }
}
