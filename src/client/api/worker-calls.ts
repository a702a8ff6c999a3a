import type { KeyInput } from '../../protocol/access.js';
import type { PageQuery } from '../../protocol/fields.js';
import { keyRoutes } from '../../protocol/routes/access-routes.js';
import { syncRoutes } from '../../protocol/routes/sync-routes.js';
import { workerRoutes } from '../../protocol/routes/worker-routes.js';
import type { Transport } from './transport.js';

export function workerCalls(transport: Transport) {
  return {
    keys: {
      list: (query?: PageQuery) => transport.call(keyRoutes.list, { query }),
      create: (body: KeyInput) => transport.call(keyRoutes.create, { body }),
      revoke: (id: string) => transport.call(keyRoutes.revoke, { id }),
    },
    /** Who is connected, and whether what was published is live on each. */
    workers: {
      list: () => transport.call(workerRoutes.list),
      ofAgent: (id: string) => transport.call(workerRoutes.ofAgent, { id }),
      ofSkill: (id: string) => transport.call(workerRoutes.ofSkill, { id }),
    },
    /** The reads that live agents are made of. */
    sync: {
      revision: () => transport.call(syncRoutes.revision),
      snapshot: (idOrName: string) => transport.call(syncRoutes.snapshot, { id: idOrName }),
      changes: (idOrName: string, since: string) =>
        transport.call(syncRoutes.changes, { id: idOrName, query: { since } }),
      versions: (ids: string[]) => transport.call(syncRoutes.versions, { body: { ids } }),
      texts: (sha256: string[]) => transport.call(syncRoutes.texts, { body: { sha256 } }),
    },
  };
}
