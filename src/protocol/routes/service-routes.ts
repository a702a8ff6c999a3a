import { z } from 'zod';
import type { Route } from './route.js';

export const serviceRoutes = {
  health: {
    method: 'GET',
    path: '/healthz',
    summary: 'Whether the registry can read its database',
    response: z.object({ status: z.literal('ok') }),
  },
  openapi: {
    method: 'GET',
    path: '/openapi.json',
    summary: 'This description of the API',
    response: z.record(z.string(), z.unknown()),
  },
} as const satisfies Record<string, Route>;
