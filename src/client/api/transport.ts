import { problemSchema } from '../../protocol/problems.js';
import type { AnswerOf, BodyOf, QueryOf, Route } from '../../protocol/routes/route.js';
import { RegistryError } from '../registry-error.js';
import type { Connection, Reply } from './connection.js';

export interface WriteOptions {
  /** The `etag` of the record as you last saw it. If it has changed since, the call fails with a 412. */
  ifMatch?: string;
}

interface Call<R extends Route> extends WriteOptions {
  id?: string;
  version?: string | number;
  query?: QueryOf<R>;
  body?: BodyOf<R>;
  ifNoneMatch?: string;
  timeoutMs?: number;
  background?: boolean;
}

/** Turns a route and its inputs into a request, and the reply into an answer or a `RegistryError`. */
export class Transport {
  readonly #connection: Connection;
  readonly #apiKey: string;

  constructor(
    connection: Connection,
    apiKey: string,
    readonly timeoutMs: number,
  ) {
    this.#connection = connection;
    this.#apiKey = apiKey;
  }

  async call<R extends Route>(route: R, call: Call<R> = {}): Promise<AnswerOf<R>> {
    return this.answer(route, await this.send(route, call));
  }

  async send<R extends Route>(route: R, call: Call<R>): Promise<Reply> {
    const reply = await this.#connection.send({
      method: route.method,
      path: pathOf(route, call),
      headers: {
        authorization: `Bearer ${this.#apiKey}`,
        ...(call.body && { 'content-type': 'application/json' }),
        ...(call.ifMatch !== undefined && { 'if-match': call.ifMatch }),
        ...(call.ifNoneMatch !== undefined && { 'if-none-match': call.ifNoneMatch }),
      },
      body: call.body && JSON.stringify(call.body),
      timeoutMs: call.timeoutMs ?? this.timeoutMs,
      background: call.background,
    });
    if (reply.status === (route.status ?? 200) || (reply.status === 304 && call.ifNoneMatch)) return reply;
    const { data: problem } = problemSchema.safeParse(parseJson(reply.bytes));
    throw problem ? new RegistryError(problem.code, problem.detail, problem) : this.#unexpected(reply);
  }

  answer<R extends Route>(route: R, reply: Reply): AnswerOf<R> {
    if (!route.response) return undefined as AnswerOf<R>;
    const answer = parseJson(reply.bytes);
    // The parsed copy is dropped: it would lack the fields that a newer registry adds.
    if (!route.response.safeParse(answer).success) throw this.#unexpected(reply);
    return (route.tagged ? { ...(answer as object), etag: reply.etag ?? '' } : answer) as AnswerOf<R>;
  }

  #unexpected({ status }: Reply): RegistryError {
    const detail = `The HTTP ${status} answer from ${this.#connection.url} is not a Skillcue registry's.`;
    return new RegistryError('unexpected_response', detail, { status });
  }
}

function pathOf<R extends Route>(route: R, call: Call<R>): string {
  const path = route.path.replace(/\{(id|version)\}/g, (_, parameter: 'id' | 'version') => {
    const value = String(call[parameter] ?? '');
    // A URL drops these segments, which would send the call to another route.
    if (/^\.{0,2}$/.test(value))
      throw new RegistryError('invalid_id', `"${value}" is not a valid ${parameter}.`);
    return encodeURIComponent(value.toWellFormed());
  });
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(call.query ?? {})) {
    if (value !== undefined) query.set(key, String(value));
  }
  return query.size > 0 ? `${path}?${query}` : path;
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}
