import type { CheckInput, CheckNewInput, CheckSettings, PreviewInput } from '../../protocol/checks.js';
import { checkRoutes } from '../../protocol/routes/check-routes.js';
import type { Transport } from './transport.js';

export function checkCalls(transport: Transport) {
  return {
    checks: {
      /** The latest version, unless `body` names another or holds unsaved changes. */
      skill: (id: string, body: CheckInput = {}) => transport.call(checkRoutes.skill, { id, body }),
      newSkill: (body: CheckNewInput) => transport.call(checkRoutes.newSkill, { body }),
      settings: () => transport.call(checkRoutes.settings),
      updateSettings: (body: CheckSettings) => transport.call(checkRoutes.updateSettings, { body }),
      /** The ranking and the first model request for a customer's words. */
      preview: (agent: string, body: PreviewInput = {}) =>
        transport.call(checkRoutes.preview, { id: agent, body }),
    },
  };
}
