import type { SkillVersion } from '../../protocol/skills.js';
import { assertNameFreeOnAgents } from '../agents/skill-names.js';
import type { Change } from '../audit/change.js';
import type { Resource } from '../db/tables.js';
import { publishFiles } from '../files/files.js';
import { type Activate, type Activation, setActive } from '../versioning/activation.js';
import { notFound, selectResources, updateResource } from '../versioning/resources.js';
import { activeVersion, loadVersion, viewVersion } from '../versioning/versions.js';
import { assertGranted } from './tool-grants.js';

export const activateSkill: Activate = async (change, skill, version) => {
  const { tools, files } = viewVersion<SkillVersion>(version);
  const active = await activeVersion(change, skill);
  // Going forward to new text is publishing by another name. A rollback never waits for a grant.
  if (version.activated_revision === 0 && version.number > (active?.number ?? 0)) assertGranted(skill, tools);
  if (version.name !== skill.active_name) await assertNameFreeOnAgents(change, skill, version.name);
  await publishFiles(change, files);
  return setActive(change, skill, version);
};

export async function publishSkill(change: Change, skill: Resource): Promise<Activation> {
  if (skill.latest_version_id === skill.active_version_id) return { resource: skill, warnings: [] };
  const latest = await loadVersion(change, skill.latest_version_id);
  assertGranted(skill, viewVersion<SkillVersion>(latest).tools);
  return activateSkill(change, skill, latest);
}

export async function restoreSkill(change: Change, id: string): Promise<Resource> {
  const skill = await selectResources(change, 'skill').where('id', '=', id).executeTakeFirst();
  if (!skill) throw notFound('skill', id);
  if (!skill.deleted_at) return skill;
  await assertNameFreeOnAgents(change, skill, skill.active_name ?? skill.name);
  await change.record('skill.restore', skill);
  return updateResource(change, skill, { deleted_at: null, deleted_by: null });
}
