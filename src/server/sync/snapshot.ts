import { digest } from '../../protocol/digest.js';
import type { PromptBlockVersion } from '../../protocol/prompt-blocks.js';
import type { Tagged } from '../../protocol/routes/route.js';
import type { SkillVersion } from '../../protocol/skills.js';
import type { Snapshot } from '../../protocol/sync.js';
import { activeContent } from '../agents/publish-agent.js';
import { selectAttachedSkills } from '../agents/rebuild.js';
import type { Resource } from '../db/tables.js';
import { invalidField, quote, Refusal } from '../refusal.js';
import { type Scope, seesDrafts } from '../scope.js';
import { unlockedTools } from '../skills/tool-grants.js';
import { describeDeletion, notFound, selectResources } from '../versioning/resources.js';
import { loadVersion, viewVersion } from '../versioning/versions.js';

/** The tag is a hash of the content, so it stays true when the database is put back from a backup. */
export async function snapshotOf(scope: Scope, idOrName: string): Promise<Tagged<Snapshot>> {
  const agent = await findAgent(scope, idOrName);
  const active = await activeContent(scope, agent);
  if (!active)
    throw new Refusal('agent_not_published', `The agent ${quote(idOrName)} has never been published.`);

  const parts = [active.system_prompt];
  for (const pin of active.prompt_blocks) {
    parts.push(viewVersion<PromptBlockVersion>(await loadVersion(scope, pin.version_id)).content);
  }
  const skills = await selectAttachedSkills(scope, agent)
    .innerJoin('versions', 'versions.id', 'skill.active_version_id')
    .where('skill.deleted_at', 'is', null)
    .select(['versions.id as version_id', 'versions.summary', 'skill.granted_tools'])
    .execute();
  const snapshot = {
    agent_id: agent.id,
    name: agent.name,
    version: active.number,
    system_prompt: parts.filter((part) => part !== '').join('\n\n'),
    skills: skills.map((skill) => ({
      skill_id: skill.skill_id,
      version_id: skill.version_id,
      tools: unlockedTools(skill, JSON.parse(skill.summary).tools),
    })),
  };
  return { ...snapshot, etag: digest(JSON.stringify(snapshot)) };
}

/** Deletion has a code of its own: a worker stops for it, but not for an agent that is merely missing. */
async function findAgent(scope: Scope, idOrName: string): Promise<Resource> {
  const agents = selectResources(scope, 'agent');
  // A name is free again only after a delete, so the newest holder is the live one, if any is.
  const agent =
    (await agents.where('id', '=', idOrName).executeTakeFirst()) ??
    (await agents
      .where('name', '=', idOrName)
      .orderBy('created_revision', 'desc')
      .limit(1)
      .executeTakeFirst());
  if (!agent) throw notFound('agent', idOrName);
  if (agent.deleted_at)
    throw new Refusal('agent_deleted', describeDeletion({ ...agent, name: agent.active_name ?? idOrName }));
  return agent;
}

/** Includes versions that were active earlier, so that a publish or a delete cannot break a sync under way. */
export async function readSkillVersions(scope: Scope, ids: string[]): Promise<SkillVersion[]> {
  if (ids.length === 0) return [];
  const rows = await scope.db
    .selectFrom('versions')
    .innerJoin('resources', 'resources.id', 'versions.resource_id')
    .selectAll('versions')
    .select(['organization_id', 'kind'])
    .where('versions.id', 'in', ids)
    .$if(!seesDrafts(scope), (all) => all.where('activated_revision', '>', 0))
    .execute();
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id, index) => {
    const row = byId.get(id);
    if (row?.kind === 'skill' && row.organization_id === scope.caller.organizationId) return viewVersion(row);
    throw invalidField(`ids[${index}]`, 'is not a known skill version', 'unknown_id');
  });
}
