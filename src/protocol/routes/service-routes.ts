import { z } from 'zod';
import type { Route } from './route.js';

const ok = z.object({ status: z.literal('ok') });

export const serviceRoutes = {
  health: {
    method: 'GET',
    path: '/healthz',
    summary: 'Whether this replica is alive',
    routine: true,
    response: ok,
  },
  ready: {
    method: 'GET',
    path: '/readyz',
    summary: 'Whether this replica should get requests: it reaches its database, and is not shutting down',
    routine: true,
    response: ok,
  },
  openapi: {
    method: 'GET',
    path: '/openapi.json',
    summary: 'This description of the API',
    response: z.record(z.string(), z.unknown()),
  },
} as const satisfies Record<string, Route>;
