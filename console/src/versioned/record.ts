import type { agentRoutes } from '#protocol/routes/agent-routes';
import type { promptBlockRoutes } from '#protocol/routes/prompt-block-routes';
import type { Route } from '#protocol/routes/route';
import type { skillRoutes } from '#protocol/routes/skill-routes';
import { keyOf, queryClient } from '../api/queries';

export type VersionedRoutes = typeof skillRoutes | typeof agentRoutes | typeof promptBlockRoutes;

/** What the pages of all versioned records rely on. */
export interface Versioned {
  id: string;
  name: string;
  etag: string;
  dirty: boolean;
  /** An agent has a draft instead. */
  latest?: { id: string; number: number };
  draft?: object;
  active: { id: string; number: number } | null;
  rollback_to: { id: string; number: number } | null;
}

/** So that a colleague's save shows while the user is still typing. */
export const POLL_MS = 10_000;

/** Shows a write's answer at once, so that the next write carries its ETag. */
export function remember<Saved extends { id: string }>(routes: { get: Route }, record: Saved): Saved {
  const queryKey = keyOf(routes.get, { id: record.id });
  void queryClient.cancelQueries({ queryKey, exact: true });
  queryClient.setQueryData(queryKey, record);
  return record;
}
