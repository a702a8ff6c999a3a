import { z } from 'zod';
import { id, listOf, queryInteger, sha256 } from '../fields.js';
import { API_LIMITS } from '../limits.js';
import { skillVersionSchema } from '../skills.js';
import { fileTextSchema, revisionSchema, snapshotSchema } from '../sync.js';
import type { Route } from './route.js';

export const syncRoutes = {
  revision: {
    method: 'GET',
    path: '/v1/revision',
    role: 'reader',
    summary: "The organization's revision, at once or as a long poll",
    query: z.strictObject({
      after: id.optional().describe('Hold the answer while the stamp is this one.'),
      wait: queryInteger(0, API_LIMITS.waitSeconds).describe('For how many seconds at most.'),
    }),
    response: revisionSchema,
  },
  snapshot: {
    method: 'GET',
    path: '/v1/agents/{id}/snapshot',
    role: 'reader',
    summary: 'What a worker runs for the agent, by id or name',
    tagged: true,
    condition: 'If-None-Match',
    response: snapshotSchema,
  },
  versions: {
    method: 'POST',
    path: '/v1/sync/versions',
    role: 'reader',
    summary: 'Read many skill versions',
    body: z.strictObject({ ids: listOf(id, API_LIMITS.batchSize) }),
    response: z.object({ data: z.array(skillVersionSchema) }),
  },
  texts: {
    method: 'POST',
    path: '/v1/sync/files',
    role: 'reader',
    summary: 'Read many text files',
    body: z.strictObject({ sha256: listOf(sha256, API_LIMITS.batchSize) }),
    response: z.object({ data: z.array(fileTextSchema) }),
  },
} as const satisfies Record<string, Route>;

export const fileRoutes = {
  read: { method: 'GET', path: '/v1/files/{id}', role: 'reader', summary: "A file's bytes, by its SHA-256" },
} as const satisfies Record<string, Route>;
