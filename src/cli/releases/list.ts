import type { AgentSummary, SkillSummary } from '../../client/index.js';
import { byName } from '../../core/order.js';
import type { Context } from '../command.js';
import { allRows, connect } from '../local/connect.js';
import { excerpt, table } from '../terminal/format.js';
import type { Line, Report } from '../terminal/terminal.js';

const DESCRIPTION_LENGTH = 60;

export async function list(context: Context, kind: 'skills' | 'agents' | undefined): Promise<Report> {
  const client = connect(context);
  const agents = kind === 'skills' ? undefined : (await allRows(client.agents.list)).sort(byName);
  const skills = kind === 'agents' ? undefined : (await allRows(client.skills.list)).sort(byName);
  return {
    json: { agents, skills },
    lines: [
      ...(agents ? agentLines(agents) : []),
      ...(kind ? [] : ['']),
      ...(skills ? skillLines(skills) : []),
    ],
  };
}

function agentLines(agents: readonly AgentSummary[]): Line[] {
  if (agents.length === 0) return ['No agents.'];
  const rows = agents.map(({ name, active, dirty }) => [name, live(active), dirty ? 'draft' : '-']);
  return table(['AGENT', 'LIVE', 'NOT LIVE'], rows);
}

function skillLines(skills: readonly SkillSummary[]): Line[] {
  if (skills.length === 0) return ['No skills.'];
  // A skill goes by the name that agents see.
  const shown = skills.map((skill) => ({ ...skill, name: skill.active?.name ?? skill.name })).sort(byName);
  const rows = shown.map(({ id, name, active, latest, dirty }, at) => [
    shown[at - 1]?.name === name || shown[at + 1]?.name === name ? `${name} (${id})` : name,
    live(active),
    dirty ? `v${latest.number}${latest.name === name ? '' : `, as ${latest.name}`}` : '-',
    excerpt((active ?? latest).description, DESCRIPTION_LENGTH),
  ]);
  return table(['SKILL', 'LIVE', 'NOT LIVE', 'DESCRIPTION'], rows);
}

function live(active: { number: number } | null): string {
  return active ? `v${active.number}` : '-';
}
