import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { SkillcueError } from '../../core/errors.js';
import { RegistryError } from '../registry-error.js';

export interface Exchange {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
  /** Lets the process exit while the answer is awaited. */
  background?: boolean;
}

export interface Reply {
  status: number;
  etag: string | undefined;
  bytes: Buffer;
}

/** Below the registry's own keep-alive time, so that it never closes a socket as we reuse it. */
const IDLE_SOCKET_MS = 30_000;

/** HTTP to one registry. It uses `node:http` because `fetch` cannot release its hold on the process. */
export class Connection {
  readonly #protocol: typeof http | typeof https;
  readonly #pool: http.Agent;
  #closed = false;

  constructor(readonly url: string) {
    this.#protocol = url.startsWith('https:') ? https : http;
    this.#pool = new this.#protocol.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  }

  async send(exchange: Exchange): Promise<Reply> {
    this.#assertOpen();
    const signal = AbortSignal.timeout(exchange.timeoutMs);
    try {
      const response = await this.#request(exchange, signal);
      return { status: response.statusCode ?? 0, etag: response.headers.etag, bytes: await buffer(response) };
    } catch (cause) {
      this.#assertOpen();
      if (signal.aborted) {
        const detail = `The registry at ${this.url} did not answer within ${exchange.timeoutMs} ms.`;
        throw new RegistryError('registry_timeout', detail, { cause });
      }
      const { code, message } = cause as NodeJS.ErrnoException;
      const detail = `Cannot reach the registry at ${this.url} (${code ?? message}).`;
      throw new RegistryError('registry_unreachable', detail, { cause });
    }
  }

  close(): void {
    this.#closed = true;
    this.#pool.destroy();
  }

  #request(exchange: Exchange, signal: AbortSignal): Promise<http.IncomingMessage> {
    const { method, path, headers, body, background } = exchange;
    return new Promise((resolve, reject) => {
      const request = this.#protocol.request(this.url + path, { method, headers, signal, agent: this.#pool });
      if (background) request.on('socket', (socket) => socket.unref());
      request.on('response', resolve).on('error', (error: NodeJS.ErrnoException) => {
        // A pooled socket may have died unnoticed. Only a read is safe to send twice.
        const stale = request.reusedSocket && error.code === 'ECONNRESET' && method === 'GET';
        if (stale && !this.#closed) resolve(this.#request(exchange, signal));
        else reject(error);
      });
      request.end(body);
    });
  }

  #assertOpen(): void {
    if (this.#closed) throw new SkillcueError('client_closed', 'This client has been closed.');
  }
}
