import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import { z } from 'zod';
import { API_LIMITS } from '../../protocol/limits.js';
import type { AnswerOf, BodyOf, QueryOf, Route } from '../../protocol/routes/route.js';
import { type Change, write } from '../audit/change.js';
import { notify } from '../db/notifications.js';
import type { Db } from '../db/tables.js';
import { readConsistently } from '../db/transactions.js';
import { Refusal, validate } from '../refusal.js';
import { type Caller, requireRole, type Scope } from '../scope.js';
import { identifyCaller } from '../sessions/identify-caller.js';
import { matchesTag } from '../versioning/resources.js';
import { readJson } from './json-body.js';

export interface Env {
  Bindings: HttpBindings;
  Variables: { requestId: string; route?: Route; caller?: Caller };
}

interface Input<R extends Route> {
  caller: Caller;
  id: string;
  version: string;
  query: QueryOf<R>;
  body: BodyOf<R>;
  ifMatch: string | undefined;
  signal: AbortSignal;
}

type Outcome<R extends Route> = Promise<AnswerOf<R> | Response>;

const NO_QUERY = z.strictObject({});

/** Binds the protocol's routes to handlers, with the key, the role and the input already checked. */
export class Router {
  readonly routes: Route[] = [];

  constructor(
    readonly app: Hono<Env>,
    private readonly db: Db,
  ) {}

  /** The handler sees one consistent state of the database. */
  read<R extends Route>(route: R, handler: (scope: Scope, input: Input<R>) => Outcome<R>): void {
    this.handle(route, (input) =>
      readConsistently(this.db, (db) => handler({ db, caller: input.caller }, input)),
    );
  }

  /** The answer leaves only after the commit. */
  write<R extends Route>(route: R, handler: (change: Change, input: Input<R>) => Outcome<R>): void {
    this.handle(route, (input) =>
      write(this.db, input.caller, async (change) => {
        await notify(change.db, 'change', input.caller.organizationId);
        return handler(change, input);
      }),
    );
  }

  /** The handler runs outside any transaction. */
  handle<R extends Route>(route: R, handler: (input: Input<R>) => Outcome<R>): void {
    this.open(route, async (context) => handler(await this.#admit(route, context)));
  }

  /** For a route that needs no key. */
  open<R extends Route>(route: R, handler: (context: Context<Env>) => Outcome<R>): void {
    this.routes.push(route);
    this.app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      context.set('route', route);
      return respond(context, route, await handler(context));
    });
  }

  async #admit<R extends Route>(route: R, context: Context<Env>): Promise<Input<R>> {
    const { req: request } = context;
    const identify = () => identifyCaller(this.db, request);
    const caller = await identify();
    context.set('caller', caller);
    requireRole(caller, route.role ?? 'admin', `${route.method} ${route.path}`);
    const { id = '', version = '' } = request.param() as Record<string, string>;
    if (`${id}${version}`.includes('\0'))
      throw new Refusal('route_not_found', 'The path holds a NUL character.');
    const query = validate(route.query ?? NO_QUERY, request.query(), 'query') as QueryOf<R>;
    let body: unknown;
    if (route.body) {
      const json = await readJson(context.env.incoming, route.maxBodyBytes ?? API_LIMITS.bodyBytes);
      // A body can take minutes to arrive, and the key may have been revoked meanwhile.
      await identify();
      body = validate(route.body, json, 'body');
    }
    const { signal } = request.raw;
    return {
      caller,
      id,
      version,
      query,
      body: body as BodyOf<R>,
      ifMatch: request.header('if-match'),
      signal,
    };
  }
}

function respond(context: Context<Env>, route: Route, answer: unknown): Response {
  if (answer instanceof Response) return answer;
  if (route.status === 204) return context.body(null, 204);
  const { etag, ...body } = answer as { etag?: string };
  if (etag) context.header('etag', `"${etag}"`);
  const known = route.condition === 'If-None-Match' && context.req.header('if-none-match');
  if (etag && known && matchesTag(known, etag)) return context.body(null, 304);
  return context.json(body, route.status ?? 200);
}
