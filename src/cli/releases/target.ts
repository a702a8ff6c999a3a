import { type AgentRecord, type Client, RegistryError, type SkillRecord } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import type { Tagged } from '../../protocol/routes/route.js';
import { allRows } from '../local/connect.js';
import { nearestName } from './nearest-name.js';

export type Target =
  { kind: 'skill'; record: Tagged<SkillRecord> } | { kind: 'agent'; record: Tagged<AgentRecord> };

/** A name that fits both a skill and an agent is refused: a guess could publish the wrong one. */
export async function findTarget(client: Client, given: string): Promise<Target> {
  const [, kind, name = given] = /^(skill|agent):(.+)$/.exec(given) ?? [];
  const skill = kind === 'agent' ? undefined : await client.skills.find(name);
  const agent = kind === 'skill' ? undefined : await client.agents.find(name);
  if (skill && agent) {
    const message = `"${name}" is both the skill ${skill.id} and the agent ${agent.id}. Use an id, skill:${name} or agent:${name}.`;
    throw new RegistryError('ambiguous_name', message, { ids: [skill.id, agent.id] });
  }
  if (skill) return { kind: 'skill', record: skill };
  if (agent) return { kind: 'agent', record: agent };
  throw notFound(kind, name, await likeliestName(client, kind, name));
}

export async function findSkill(client: Client, given: string): Promise<Tagged<SkillRecord>> {
  const name = given.replace(/^skill:(?=.)/, '');
  const skill = await client.skills.find(name);
  if (skill) return skill;
  throw notFound('skill', name, await likeliestName(client, 'skill', name));
}

export async function findAgent(
  client: Client,
  idOrName: string,
  { published }: { published: boolean },
): Promise<Tagged<AgentRecord>> {
  const agent = await client.agents.find(idOrName);
  if (!agent) throw notFound('agent', idOrName, await likeliestName(client, 'agent', idOrName));
  if (agent.active || !published) return agent;
  throw new SkillcueError('agent_not_published', `The agent "${agent.name}" has never been published.`);
}

export function notFound(kind: string | undefined, name: string, likeliest?: string): SkillcueError {
  const guess = likeliest ? ` Did you mean ${likeliest}?` : '';
  const message = `There is no ${kind ?? 'skill or agent'} "${name}".${guess}`;
  return new SkillcueError(kind ? `${kind}_not_found` : 'not_found', message);
}

async function likeliestName(
  client: Client,
  kind: string | undefined,
  typed: string,
): Promise<string | undefined> {
  const skills = kind === 'agent' ? [] : await allRows(client.skills.list);
  const agents = kind === 'skill' ? [] : await allRows(client.agents.list);
  return nearestName(
    typed,
    [...skills, ...agents].map(({ name }) => name),
  );
}
