import { sharingRoutes } from '../../protocol/routes/sharing-routes.js';
import type { ZipImportOptions } from '../../protocol/sharing.js';
import type { Transport } from './transport.js';

const ZIP_TIMEOUT_MS = 300_000;

export function sharingCalls(transport: Transport) {
  return {
    sharing: {
      /** Imports each skill folder in a zip. A refused skill holds up no other: look at each row's `error`. */
      importZip: (bytes: Uint8Array, query?: ZipImportOptions) =>
        transport.call(sharingRoutes.importZip, {
          bytes,
          query,
          timeoutMs: Math.max(transport.timeoutMs, ZIP_TIMEOUT_MS),
        }),
      get: (agentId: string) => transport.call(sharingRoutes.get, { id: agentId }),
      /** While public, anyone who can reach the registry can download the agent's published skills. */
      set: (agentId: string, body: { public: boolean }) =>
        transport.call(sharingRoutes.set, { id: agentId, body }),
    },
  };
}
