import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { type Script, ScriptedSession } from './scripted-session.js';

/** A stand-in for the Realtime API on loopback. Each socket gets a session of its own. */
export class ScriptedServer {
  readonly sessions: ScriptedSession[] = [];
  readonly upgrades: IncomingMessage[] = [];
  readonly script: Script = { replies: [], requests: [], violations: [], maxTokens: 16_384 };
  /** The HTTP status that refuses each of the next sockets. */
  readonly refusals: number[] = [];
  /** The next socket joins the last session, as a side channel does. */
  keepsSession = false;
  onSession?: (session: ScriptedSession) => void;
  readonly #server: WebSocketServer;

  private constructor(answersPings: boolean) {
    this.#server = new WebSocketServer({
      host: '127.0.0.1',
      port: 0,
      autoPong: answersPings,
      verifyClient: ({ req }, accept) => {
        this.upgrades.push(req);
        const status = this.refusals.shift();
        accept(status === undefined, status);
      },
    });
    this.#server.on('connection', (socket) => {
      const session = (this.keepsSession && this.sessions.at(-1)) || new ScriptedSession(this.script);
      this.sessions.push(session);
      session.join(socket);
      this.onSession?.(session);
    });
  }

  static async start({ answersPings = true } = {}): Promise<ScriptedServer> {
    const server = new ScriptedServer(answersPings);
    await once(server.#server, 'listening');
    return server;
  }

  get url(): string {
    return `ws://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1/realtime`;
  }

  get session(): ScriptedSession {
    const session = this.sessions.at(-1);
    if (!session) throw new Error('No socket has connected.');
    return session;
  }

  close(): Promise<void> {
    for (const socket of this.#server.clients) socket.terminate();
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }
}
