import type { AgentDraft, AgentRecord, AgentSummary, PublishedAgent } from '../../protocol/agents.js';
import type { Tagged } from '../../protocol/routes/route.js';
import { versionHead } from '../../protocol/versions.js';
import type { Resource } from '../db/tables.js';
import { type Scope, seesDrafts } from '../scope.js';
import type { Activation } from '../versioning/activation.js';
import { EMPTY_DRAFT, loadDraft } from './drafts.js';
import { activeContent, pinBlocks, sameContent } from './publish-agent.js';
import { rebuildOf } from './rebuild.js';

/** An agent is dirty when publishing would change it, as it would after one of its blocks was published. */
export async function viewAgent(scope: Scope, agent: Resource): Promise<Tagged<AgentRecord>> {
  const { id, name, created_at, updated_at, etag } = agent;
  const active = await activeContent(scope, agent);
  const record = { id, name, active, created_at, updated_at, etag };
  if (!seesDrafts(scope)) return { ...record, draft: asDraft(active ?? EMPTY_DRAFT), dirty: false };
  const draft = await loadDraft(scope, agent);
  const { content, unpinned } = await pinBlocks(scope, draft, active);
  return { ...record, draft, dirty: unpinned.length > 0 || !sameContent(content, active) };
}

export async function viewAgentRow(scope: Scope, agent: Resource): Promise<AgentSummary> {
  const { draft, etag, active, ...row } = await viewAgent(scope, agent);
  return { ...row, active: active && versionHead.parse(active) };
}

export async function viewPublishedAgent(
  scope: Scope,
  { resource, warnings }: Activation,
): Promise<Tagged<PublishedAgent>> {
  return { ...(await viewAgent(scope, resource)), rebuild: await rebuildOf(scope, resource), warnings };
}

function asDraft({ system_prompt, prompt_blocks, skills }: AgentDraft): AgentDraft {
  return { system_prompt, prompt_blocks: prompt_blocks.map(({ block_id }) => ({ block_id })), skills };
}
