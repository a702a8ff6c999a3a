import type { AgentDraft, AgentVersion } from '../../protocol/agents.js';
import type { PublishInput } from '../../protocol/versions.js';
import type { Change } from '../audit/change.js';
import { assertAdditionsPass } from '../checks/gate.js';
import type { Resource } from '../db/tables.js';
import { quote, Refusal } from '../refusal.js';
import type { Scope } from '../scope.js';
import { type Activate, type Activation, goesBack, setActive } from '../versioning/activation.js';
import { indexReferences } from '../versioning/references.js';
import { loadResources } from '../versioning/resources.js';
import {
  activeVersion,
  type Content,
  loadVersion,
  saveVersion,
  viewVersion,
} from '../versioning/versions.js';
import { assertWorkersCanRun } from '../workers/deployed-tools.js';
import { blockIds, loadDraft, skillIds } from './drafts.js';
import { trackRemovals } from './removals.js';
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

function bodyOf({ system_prompt, prompt_blocks, skills, model, preload, tools }: AgentContent): AgentContent {
  return { system_prompt, prompt_blocks, skills, model, preload, tools };
}

export function versionContent(agent: Resource, content: AgentContent): Content {
  return { name: agent.name, body: bodyOf(content) };
}

/** The order of skills means nothing to a worker, so it is no reason to publish. */
export function sameContent(a: AgentContent, b: AgentContent | null): boolean {
  const essence = (content: AgentContent) =>
    JSON.stringify({ ...bodyOf(content), skills: skillIds(content).sort() });
  return b !== null && essence(a) === essence(b);
}

export async function publishAgent(
  change: Change,
  agent: Resource,
  input: PublishInput,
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
  return publishContent(change, agent, content, input);
}

export async function publishContent(
  change: Change,
  agent: Resource,
  content: AgentContent,
  input: PublishInput,
): Promise<Activation> {
  const saved = await saveVersion(change, agent, versionContent(agent, content), input);
  return activateAgent(change, saved, await loadVersion(change, saved.latest_version_id), input);
}

export const activateAgent: Activate = async (change, agent, version, input) => {
  const content = viewVersion<AgentVersion>(version);
  const skills = await loadResources(change, 'skill', skillIds(content));
  // Unpublished skills are checked when they are published; here they must not block a rollback.
  const published = [...skills.values()].filter((skill) => skill.active_version_id);
  assertDistinctNames(agent.name, published);
  const previous = await activeVersion(change, agent);
  const back = goesBack(previous, version);
  const had = new Set(previous && skillIds(viewVersion<AgentVersion>(previous)));
  const added = back ? [] : skillIds(content).filter((id) => !had.has(id));
  if (added.length > 0 && !input.force) await assertWorkersCanRun(change, agent, added);
  const dropped = await indexReferences(change, agent.id, 'active', [...skills.keys(), ...blockIds(content)]);
  await trackRemovals(change, agent, dropped, back ? 'rollback' : 'publish');
  const activation = await setActive(change, agent, version, input);
  if (added.length > 0) await assertAdditionsPass(change, activation.resource, added);
  return activation;
};
