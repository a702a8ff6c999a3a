// Where a skill or an agent stands now, in the terms that several commands report.
import {
  type Client,
  type Rebuild,
  RegistryError,
  type SkillSummary,
  type Warning,
} from '../../client/index.js';
import type { Reference } from '../../protocol/versions.js';
import { allRows } from '../local/connect.js';
import { nameList } from '../terminal/format.js';

export function ungrantedTools(
  skill: Pick<SkillSummary, 'granted_tools'>,
  version: { tools: string[] } | null,
): string[] {
  return version?.tools.filter((tool) => !skill.granted_tools.includes(tool)) ?? [];
}

export function agentsOf(client: Client, skillId: string): Promise<Reference[]> {
  return allRows((page) => client.skills.references(skillId, page));
}

export function describeAgents(agents: readonly Reference[], label = 'On agents'): string[] {
  const namesWhere = (active: boolean) =>
    agents.filter((agent) => agent.active === active).map(({ name }) => name);
  const [live, drafted] = [namesWhere(true), namesWhere(false)];
  return [
    live.length > 0
      ? `${label}: ${nameList(live)}.`
      : 'No published agent has this skill, so no conversation gets it.',
    ...(drafted.length > 0
      ? [`Only in the draft of: ${nameList(drafted)}. Publish the agent to add it there.`]
      : []),
  ];
}

/** Looks up names by id, deleted skills' too. A skill that the key may not see goes by its id. */
export async function skillNamer(client: Client): Promise<(id: string) => string> {
  const deleted = await allRows((page) => client.skills.list({ ...page, deleted: true })).catch((error) => {
    if (error instanceof RegistryError && error.code === 'forbidden') return [];
    throw error;
  });
  const rows = [...(await allRows(client.skills.list)), ...deleted];
  const names = new Map(rows.map(({ id, name, active }) => [id, active?.name ?? name]));
  return (id) => names.get(id) ?? id;
}

export async function skippedWarnings(client: Client, { skipped }: Rebuild): Promise<Warning[]> {
  if (skipped.length === 0) return [];
  const nameOf = await skillNamer(client);
  return skipped.map(({ skill_id, reason }) => ({
    code: 'skill_skipped',
    message: `The skill "${nameOf(skill_id)}" is skipped: it ${reason === 'deleted' ? 'was deleted' : 'is not published'}.`,
  }));
}
