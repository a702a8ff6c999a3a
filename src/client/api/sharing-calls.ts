import { sharingRoutes } from '../../protocol/routes/sharing-routes.js';
import type { Transport } from './transport.js';

export function sharingCalls(transport: Transport) {
  return {
    sharing: {
      get: (agentId: string) => transport.call(sharingRoutes.get, { id: agentId }),
      /** While public, anyone who can reach the registry can download the agent's published skills. */
      set: (agentId: string, body: { public: boolean }) =>
        transport.call(sharingRoutes.set, { id: agentId, body }),
    },
  };
}
