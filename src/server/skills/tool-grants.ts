import type { Change } from '../audit/change.js';
import type { Resource } from '../db/tables.js';
import { quoteAll, Refusal } from '../refusal.js';
import { titleOf, updateResource } from '../versioning/resources.js';

type Grants = Pick<Resource, 'granted_tools'>;

export function grantedTools(skill: Grants): string[] {
  return JSON.parse(skill.granted_tools);
}

export function unlockedTools(skill: Grants, asked: string[]): string[] {
  const granted = grantedTools(skill);
  return asked.filter((tool) => granted.includes(tool));
}

export async function setGrants(change: Change, skill: Resource, tools: string[]): Promise<Resource> {
  const granted = [...new Set(tools)].sort();
  if (JSON.stringify(granted) === skill.granted_tools) return skill;
  await change.record('skill.grant', skill, { granted_tools: granted, previous: grantedTools(skill) });
  return updateResource(change, skill, { granted_tools: JSON.stringify(granted) });
}

/** Grants only what the admin's own request names, so that fixing a typo never approves an editor's tools. */
export async function grantOnSave(change: Change, skill: Resource, named: string[] = []): Promise<Resource> {
  return change.caller.role === 'admin'
    ? setGrants(change, skill, [...grantedTools(skill), ...named])
    : skill;
}

export function assertGranted(skill: Resource, asked: string[]): void {
  const granted = grantedTools(skill);
  const missing = asked.filter((tool) => !granted.includes(tool));
  if (missing.length === 0) return;
  throw new Refusal(
    'tool_not_granted',
    `${titleOf(skill)} asks for tools that it has not been granted: ${quoteAll(missing)}. An admin must grant them first (PUT /v1/skills/${skill.id}/granted-tools).`,
  );
}
