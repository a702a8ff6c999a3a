import { auditEntrySchema, auditQuery } from '../audit.js';
import { pageOf } from '../fields.js';
import type { Route } from './route.js';

export const auditRoutes = {
  list: {
    method: 'GET',
    path: '/v1/audit',
    role: 'editor',
    summary: 'List every write, newest first',
    query: auditQuery,
    response: pageOf(auditEntrySchema),
  },
} as const satisfies Record<string, Route>;
