import { type AgentRecord, type Client, RegistryError, type SkillRecord } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import type { Tagged } from '../../protocol/routes/route.js';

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
  throw notFound(kind, name);
}

export async function findAgent(
  client: Client,
  idOrName: string,
  { published }: { published: boolean },
): Promise<AgentRecord> {
  const agent = await client.agents.find(idOrName);
  if (!agent) throw notFound('agent', idOrName);
  if (agent.active || !published) return agent;
  throw new SkillcueError('agent_not_published', `The agent "${agent.name}" has never been published.`);
}

export function notFound(kind: string | undefined, name: string): SkillcueError {
  const message = `There is no ${kind ?? 'skill or agent'} "${name}". "skillcue list" shows all that your key can see.`;
  return new SkillcueError(kind ? `${kind}_not_found` : 'not_found', message);
}
