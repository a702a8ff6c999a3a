import { randomUUID } from 'node:crypto';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import type { Logger } from 'pino';
import type { Route } from '../../protocol/routes/route.js';
import { serviceRoutes } from '../../protocol/routes/service-routes.js';
import { mountAgents } from '../agents/routes.js';
import { mountAudit } from '../audit/routes.js';
import { mountChat } from '../chat/routes.js';
import { mountChecks } from '../checks/routes.js';
import { mountConsole } from '../console/routes.js';
import { mountFiles } from '../files/routes.js';
import { mountKeys } from '../keys/routes.js';
import { mountPromptBlocks } from '../prompt-blocks/routes.js';
import { quote, Refusal } from '../refusal.js';
import type { Services } from '../services.js';
import { mountSessions } from '../sessions/routes.js';
import { mountSharing } from '../sharing/routes.js';
import { mountSkills } from '../skills/routes.js';
import { mountSync } from '../sync/routes.js';
import { mountUsage } from '../usage/routes.js';
import { mountWorkers } from '../workers/routes.js';
import { describeApi } from './openapi.js';
import { asRefusal, problemResponse } from './problem.js';
import { type Env, Router } from './router.js';

export function createApp(services: Services): Hono<Env> {
  const { db, feed, logger } = services;
  const app = new Hono<Env>({ strict: false });
  app.use(traceRequests(logger));

  services.notifications.on('change', (organizationId) => feed.notify(organizationId));
  const router = new Router(app, db);
  mountSkills(router);
  mountFiles(router);
  mountPromptBlocks(router);
  mountAgents(router);
  mountSync(router, services);
  mountKeys(router, services);
  mountAudit(router);
  mountWorkers(router, services);
  mountChecks(router, services);
  mountChat(router, services);
  mountUsage(router, services);
  mountSessions(router, services);
  mountSharing(router, services);
  mountConsole(router, services);
  router.open(serviceRoutes.health, async () => {
    await db.selectFrom('schema_version').selectAll().execute();
    return { status: 'ok' as const };
  });
  let description: Record<string, unknown> | undefined;
  router.open(serviceRoutes.openapi, async () => (description ??= describeApi(router.routes)));

  app.notFound((context) => refuseUnknownRoute(context, router.routes));
  app.onError((error, context) => problemResponse(asRefusal(error), context.var.requestId));
  return app;
}

/** Logs the route's pattern, never the URL or a header: a misplaced key could be in either. */
function traceRequests(logger: Logger): MiddlewareHandler<Env> {
  return async (context, next) => {
    const start = performance.now();
    context.set('requestId', randomUUID());
    await next();
    const { requestId, route, caller } = context.var;
    const { status, headers } = context.res;
    headers.set('x-request-id', requestId);
    headers.set('x-content-type-options', 'nosniff');
    headers.set('cache-control', 'no-store');
    const entry = {
      request_id: requestId,
      method: context.req.method,
      route: route?.path,
      status,
      code: context.error && asRefusal(context.error).code,
      duration_ms: Math.round(performance.now() - start),
      organization_id: caller?.organizationId,
      key_id: caller?.keyId,
    };
    if (status >= 500) logger.error({ ...entry, err: context.error }, 'request failed');
    else logger.info(entry, 'request');
  };
}

function refuseUnknownRoute({ req: request, var: { requestId } }: Context<Env>, routes: Route[]): Response {
  const allow = routes
    .filter(({ path }) => new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(request.path))
    .map((route) => route.method)
    .join(', ');
  if (allow) {
    const detail = `${quote(request.path)} takes ${allow}, not ${request.method}.`;
    return problemResponse(new Refusal('method_not_allowed', detail), requestId, { allow });
  }
  const detail = `There is no route ${quote(request.path)}. /openapi.json lists them all.`;
  return problemResponse(new Refusal('route_not_found', detail), requestId);
}
