import { syncRoutes } from '../../protocol/routes/sync-routes.js';
import { readTexts } from '../files/files.js';
import type { Router } from '../http/router.js';
import type { Services } from '../services.js';
import { RevisionFeed } from './revision-feed.js';
import { readSkillVersions, snapshotOf } from './snapshot.js';

export function mountSync(router: Router, { db, notifications, closing }: Services): void {
  const feed = new RevisionFeed(db);
  notifications.on('change', (organizationId) => feed.notify(organizationId));
  closing.addEventListener('abort', () => feed.close());
  router.handle(syncRoutes.revision, ({ caller, query, signal }) =>
    feed.wait(caller.organizationId, query.after, (query.wait ?? 0) * 1000, signal),
  );
  router.read(syncRoutes.snapshot, (scope, { id }) => snapshotOf(scope, id));
  router.read(syncRoutes.versions, async (scope, { body }) => ({
    data: await readSkillVersions(scope, body.ids),
  }));
  router.read(syncRoutes.texts, async (scope, { body }) => ({ data: await readTexts(scope, body.sha256) }));
}
