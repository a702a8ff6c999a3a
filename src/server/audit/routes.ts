import type { AuditQuery } from '../../protocol/audit.js';
import { auditRoutes } from '../../protocol/routes/audit-routes.js';
import { readPage } from '../db/paging.js';
import type { Router } from '../http/router.js';
import type { Scope } from '../scope.js';

export function mountAudit(router: Router): void {
  router.read(auditRoutes.list, (scope, { query }) =>
    readPage(
      selectEntries(scope, query),
      ['revision', 'desc'],
      query,
      ({ organization_id, details, ...entry }) => ({
        ...entry,
        details: JSON.parse(details),
      }),
    ),
  );
}

function selectEntries({ db, caller }: Scope, { target_id, target, action, actor, since }: AuditQuery) {
  const all = db.selectFrom('audit_entries').where('organization_id', '=', caller.organizationId);
  let entries = all.selectAll();
  if (target_id) entries = entries.where('target_id', '=', target_id);
  if (target) {
    // By way of the id, so that a history goes on across a rename.
    const ids = all.select('target_id').where('target_name', 'in', [target, target.toLowerCase()]);
    entries = entries.where((entry) =>
      entry.or([entry('target_id', '=', target), entry('target_id', 'in', ids)]),
    );
  }
  if (action) {
    const patterns = [action, `${action}.%`, `%.${action}`];
    entries = entries.where((entry) => entry.or(patterns.map((pattern) => entry('action', 'like', pattern))));
  }
  if (actor) entries = entries.where('actor', '=', actor);
  if (since) entries = entries.where('created_at', '>=', new Date(since).toISOString());
  return entries;
}
