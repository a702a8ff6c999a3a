import { skillRoutes } from '../../protocol/routes/skill-routes.js';
import type { Router } from '../http/router.js';
import { getResource } from '../versioning/resources.js';
import { mountVersioned } from '../versioning/routes.js';
import { viewVersion } from '../versioning/versions.js';
import { importSkill } from './import-skill.js';
import { activateSkill, publishSkill, restoreSkill } from './publish-skill.js';
import { createSkill, patchSkill } from './save-skill.js';
import { viewSavedSkill, viewSkill, viewSkillRow } from './skill-views.js';
import { setGrants } from './tool-grants.js';

export function mountSkills(router: Router): void {
  mountVersioned(router, skillRoutes, {
    kind: 'skill',
    view: viewSkill,
    viewRow: viewSkillRow,
    viewVersionRow: viewVersion,
    viewActivation: viewSavedSkill,
    publish: publishSkill,
    activate: activateSkill,
  });
  router.write(skillRoutes.create, async (change, { body }) =>
    viewSavedSkill(change, { resource: await createSkill(change, body), warnings: [] }),
  );
  router.write(skillRoutes.update, async (change, { id, ifMatch, body }) => {
    const skill = await getResource(change, 'skill', id, ifMatch);
    return viewSavedSkill(change, { resource: await patchSkill(change, skill, body), warnings: [] });
  });
  router.write(skillRoutes.import, (change, { body }) => importSkill(change, body));
  router.write(skillRoutes.grantTools, async (change, { id, ifMatch, body }) => {
    const skill = await getResource(change, 'skill', id, ifMatch);
    return viewSkill(change, await setGrants(change, skill, body.granted_tools));
  });
  router.write(skillRoutes.restore, async (change, { id }) =>
    viewSkill(change, await restoreSkill(change, id)),
  );
}
