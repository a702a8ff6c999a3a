import { sharingBody, sharingSchema, zipImportQuery, zipImportSchema } from '../sharing.js';
import type { Route } from './route.js';

export const sharingRoutes = {
  importZip: {
    method: 'POST',
    path: '/v1/zip-imports',
    role: 'editor',
    summary: 'Import the skill folders of a zip, which is the body; safe to repeat',
    query: zipImportQuery,
    response: zipImportSchema,
  },
  get: {
    method: 'GET',
    path: '/v1/agents/{id}/sharing',
    role: 'reader',
    summary: "Where other programs get the agent's skills, and whether they are public",
    response: sharingSchema,
  },
  set: {
    method: 'PUT',
    path: '/v1/agents/{id}/sharing',
    role: 'admin',
    summary: "Make the agent's published skills public, or private again",
    body: sharingBody,
    response: sharingSchema,
  },
} as const satisfies Record<string, Route>;
