import { usageRoutes } from '../../protocol/routes/usage-routes.js';
import type { SkillUsageQuery, UsageBatch, UsageQuery } from '../../protocol/usage.js';
import type { Transport } from './transport.js';

export function usageCalls(transport: Transport) {
  return {
    usage: {
      series: (query?: UsageQuery) => transport.call(usageRoutes.series, { query }),
      skills: (query?: SkillUsageQuery) => transport.call(usageRoutes.skills, { query }),
      /** Agents from `client.agent()` report by themselves. */
      report: (body: UsageBatch) => transport.call(usageRoutes.report, { body }),
    },
  };
}
