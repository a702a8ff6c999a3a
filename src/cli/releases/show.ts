import type { AgentRecord, Client, SkillRecord } from '../../client/index.js';
import type { VersionHead } from '../../protocol/versions.js';
import type { Context } from '../command.js';
import { allRows, connect } from '../local/connect.js';
import { splitLines } from '../terminal/escape.js';
import { counted, formatTime, heading, table } from '../terminal/format.js';
import { type Line, type Report, warningLine } from '../terminal/terminal.js';
import { agentFields, type Fields, skillFields } from './fields.js';
import { agentsOf, describeAgents, skillNamer, skippedWarnings, ungrantedTools } from './standing.js';
import { findTarget } from './target.js';

export async function show(context: Context, name: string, number: number | undefined): Promise<Report> {
  const client = connect(context);
  const { kind, record } = await findTarget(client, name);
  return kind === 'skill' ? showSkill(client, record, number) : showAgent(client, record, number);
}

async function showSkill(client: Client, skill: SkillRecord, number?: number): Promise<Report> {
  const { id, active, latest, dirty, granted_tools } = skill;
  const version = number ? await client.skills.version(id, number) : (active ?? latest);
  const history = await historyOf(client.skills, id);
  const agents = await agentsOf(client, id);
  const fields = skillFields(version);
  const files = version.files.map(({ path, size }) => `${path} (${counted(size, 'byte')})`);
  if (files.length > 0) fields.set('files', files.join('\n'));
  const ungranted = ungrantedTools(skill, version);
  return {
    json: { kind: 'skill', skill, version, agents, history },
    lines: [
      { text: `Skill ${skill.name} (${id}), version ${version.number}`, style: 'bold' },
      ...fieldLines(fields),
      ...historyLines(history, active),
      '',
      describeLive(active, dirty && `Version ${latest.number}, the latest, is not live.`),
      ...describeAgents(agents),
      ...(granted_tools.length > 0 ? [`Granted tools: ${granted_tools.join(', ')}.`] : []),
      ...(ungranted.length > 0
        ? [
            warningLine(
              `Version ${version.number} asks for tools that are not granted: ${ungranted.join(', ')}.`,
            ),
          ]
        : []),
    ],
  };
}

async function showAgent(client: Client, agent: AgentRecord, number?: number): Promise<Report> {
  const { id, active, draft, dirty } = agent;
  const version = number ? await client.agents.version(id, number) : active;
  const history = await historyOf(client.agents, id);
  const rebuild = await client.agents.rebuild(id);
  return {
    json: { kind: 'agent', agent, version, rebuild, history },
    lines: [
      {
        text: `Agent ${agent.name} (${id}), ${version ? `version ${version.number}` : 'draft'}`,
        style: 'bold',
      },
      ...fieldLines(await agentFields(client, agent, version ?? draft, await skillNamer(client))),
      ...historyLines(history, active),
      '',
      describeLive(active, dirty && 'Its draft has changes that are not live.'),
      ...(await skippedWarnings(client, rebuild)).map(({ message }) => warningLine(message)),
    ],
  };
}

async function historyOf(calls: Client['skills' | 'agents'], id: string): Promise<VersionHead[]> {
  const versions = await allRows<VersionHead>((page) => calls.versions(id, page));
  return versions.map(({ id, number, name, note, created_by, created_at }) => ({
    id,
    number,
    name,
    note,
    created_by,
    created_at,
  }));
}

function fieldLines(fields: Fields): Line[] {
  return [...fields].flatMap(([field, text]) => [
    ...heading(field),
    ...splitLines(text).map((line) => line && `  ${line}`),
  ]);
}

function historyLines(history: readonly VersionHead[], active: VersionHead | null): Line[] {
  const rows = history.map(({ id, number, created_by, created_at, note }) => [
    id === active?.id ? `${number} (live)` : String(number),
    created_by,
    formatTime(created_at),
    note ?? '',
  ]);
  return rows.length > 0 ? ['', ...table(['VERSION', 'SAVED BY', 'SAVED AT', 'NOTE'], rows)] : [];
}

function describeLive(active: VersionHead | null, pending: string | false): string {
  if (!active) return 'It has never been published.';
  return `Version ${active.number} is live.${pending ? ` ${pending}` : ''}`;
}
