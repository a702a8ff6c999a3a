import type { AgentDraft, AgentVersion } from '../../protocol/agents.js';
import { batches } from '../../protocol/batches.js';
import type { Change } from '../audit/change.js';
import { type Resource, ROWS_PER_STATEMENT } from '../db/tables.js';
import { quote, Refusal } from '../refusal.js';
import type { Scope } from '../scope.js';
import { type Activate, type Activation, setActive } from '../versioning/activation.js';
import { indexReferences } from '../versioning/references.js';
import { loadResources } from '../versioning/resources.js';
import { activeVersion, loadVersion, saveVersion, viewVersion } from '../versioning/versions.js';
import { blockIds, loadDraft, skillIds } from './drafts.js';
import { assertDistinctNames } from './skill-names.js';

export type AgentContent = Pick<AgentVersion, keyof AgentDraft>;

export async function activeContent(scope: Scope, agent: Resource): Promise<AgentVersion | null> {
  const version = await activeVersion(scope, agent);
  return version ? viewVersion(version) : null;
}

/** What publishing the draft would make, and the blocks that stand in its way by having nothing to pin. */
export async function pinBlocks(scope: Scope, draft: AgentDraft, active: AgentContent | null) {
  const blocks = await loadResources(scope, 'prompt_block', blockIds(draft));
  const prompt_blocks: AgentContent['prompt_blocks'] = [];
  const unpinned: Resource[] = [];
  for (const { block_id } of draft.prompt_blocks) {
    const block = blocks.get(block_id) as Resource;
    const version_id = block.deleted_at
      ? active?.prompt_blocks.find((pin) => pin.block_id === block_id)?.version_id
      : block.active_version_id;
    if (version_id) prompt_blocks.push({ block_id, version_id });
    else unpinned.push(block);
  }
  return { content: { ...draft, prompt_blocks }, unpinned };
}

/** The order of skills means nothing to a worker, so it is no reason to publish. */
export function sameContent(a: AgentContent, b: AgentContent | null): boolean {
  const essence = (content: AgentContent) =>
    JSON.stringify([content.system_prompt, content.prompt_blocks, skillIds(content).sort()]);
  return b !== null && essence(a) === essence(b);
}

export async function publishAgent(
  change: Change,
  agent: Resource,
  { note }: { note?: string | null },
): Promise<Activation> {
  const active = await activeContent(change, agent);
  const { content, unpinned } = await pinBlocks(change, await loadDraft(change, agent), active);
  const [block] = unpinned;
  if (block) {
    const problem = block.deleted_at ? 'was deleted. Take' : 'has never been published. Publish it, or take';
    const detail = `The prompt block ${quote(block.name)} ${problem} it out of the draft.`;
    throw new Refusal('prompt_block_not_published', detail, { ids: [block.id] });
  }
  if (sameContent(content, active)) return { resource: agent, warnings: [] };
  assertDistinctNames(agent.name, (await loadResources(change, 'skill', skillIds(content))).values());
  return publishContent(change, agent, content, note);
}

export async function publishContent(
  change: Change,
  agent: Resource,
  { system_prompt, prompt_blocks, skills }: AgentContent,
  note?: string | null,
): Promise<Activation> {
  const content = { name: agent.name, body: { system_prompt, prompt_blocks, skills } };
  const saved = await saveVersion(change, agent, content, note);
  return activateAgent(change, saved, await loadVersion(change, saved.latest_version_id));
}

export const activateAgent: Activate = async (change, agent, version) => {
  const content = viewVersion<AgentVersion>(version);
  const skills = await loadResources(change, 'skill', skillIds(content));
  // Unpublished skills are checked when they are published; here they must not block a rollback.
  const published = [...skills.values()].filter((skill) => skill.active_version_id);
  assertDistinctNames(agent.name, published);
  const previous = await activeVersion(change, agent);
  const dropped = await indexReferences(change, agent.id, 'active', [...skills.keys(), ...blockIds(content)]);
  await trackRollback(change, agent, previous && version.number < previous.number ? dropped : []);
  return setActive(change, agent, version);
};

/** Remembers what a rollback took off the agent, for as long as it stays off. */
async function trackRollback(
  { db, caller, now }: Change,
  agent: Resource,
  removedIds: string[],
): Promise<void> {
  const live = db
    .selectFrom('agent_references')
    .select('resource_id')
    .where((row) => row.and({ agent_id: agent.id, stage: 'active' }));
  await db
    .deleteFrom('rolled_back_references')
    .where('agent_id', '=', agent.id)
    .where('resource_id', 'in', live)
    .execute();
  const mark = { agent_id: agent.id, rolled_back_by: caller.name, rolled_back_at: now };
  for (const batch of batches(removedIds, ROWS_PER_STATEMENT)) {
    await db
      .insertInto('rolled_back_references')
      .values(batch.map((resource_id) => ({ ...mark, resource_id })))
      .execute();
  }
}
