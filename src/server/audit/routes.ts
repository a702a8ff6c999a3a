import { auditRoutes } from '../../protocol/routes/access-routes.js';
import { readPage } from '../db/paging.js';
import type { Router } from '../http/router.js';

export function mountAudit(router: Router): void {
  router.read(auditRoutes.list, ({ db, caller }, { query }) => {
    const all = db
      .selectFrom('audit_entries')
      .selectAll()
      .where('organization_id', '=', caller.organizationId);
    const entries = query.target_id ? all.where('target_id', '=', query.target_id) : all;
    return readPage(entries, ['revision', 'desc'], query, ({ organization_id, details, ...entry }) => ({
      ...entry,
      details: JSON.parse(details),
    }));
  });
}
