import type { ImportedSkill, Warning } from '../../client/index.js';
import type { Problem } from '../../files/index.js';
import type { Context } from '../command.js';
import type { Failure } from '../terminal/failure.js';
import { columns, counted, nameList } from '../terminal/format.js';
import { EXIT, errorLine, type Line, type Report, warningLine } from '../terminal/terminal.js';
import { isError, problemLines } from './read-folder.js';

export interface ImportOptions {
  publish?: boolean;
  agent?: string;
  force?: boolean;
  note?: string;
}

export interface SkillResult {
  name: string;
  path: string;
  outcome: ImportedSkill['outcome'] | 'refused';
  /** Whether this import changed the active version. */
  published: boolean;
  id?: string;
  version?: number;
  version_id?: string;
  active_version?: number | null;
  /** The tools that this import granted. */
  newly_granted?: string[];
  warnings: Warning[];
  error?: Failure;
}

export interface AgentResult {
  id: string;
  name: string;
  created: boolean;
  added: string[];
  published: boolean;
  active_version: number | null;
  dirty: boolean;
  warnings: Warning[];
  errors: Failure[];
}

export interface ImportResult {
  /** What was wrong in the folders. */
  problems: Problem[];
  skills: SkillResult[];
  agent: AgentResult | null;
  /** What stopped the import, and the skills that were left. */
  error?: Failure;
  not_tried: string[];
}

export function reportImport(context: Context, result: ImportResult, options: ImportOptions): Report {
  const { skills, agent, error, not_tried } = result;
  const problems = [...result.problems, ...skills.flatMap(problemsOf)];
  const ok = !error && !problems.some(isError) && !agent?.errors.length;
  const changes = skills
    .filter(({ outcome, published }) => published || outcome === 'created' || outcome === 'updated')
    .map(({ outcome, name, version, published }) => [
      outcome,
      name,
      `version ${version}`,
      published ? 'published' : 'not published',
    ]);
  const left =
    skills.length > 0 && not_tried.length > 0
      ? ` Stopped with ${counted(not_tried.length, 'skill')} to go; it is safe to run again.`
      : '';
  return {
    json: { ok, ...result },
    lines: [
      ...columns(changes),
      ...grantLines(skills),
      ...problemLines(problems),
      ...(skills.length > 0 ? summary(result, options) : []),
      ...(agent ? agentLines(context, agent) : []),
      ...(error ? [errorLine(error.message + left)] : []),
    ],
    exitCode: ok ? EXIT.ok : EXIT.failed,
  };
}

function grantLines(skills: readonly SkillResult[]): Line[] {
  const lines = skills.flatMap(({ name, newly_granted = [] }) =>
    newly_granted.length > 0 ? [`Granted to ${name}: ${newly_granted.join(', ')}.`] : [],
  );
  return lines.length > 0
    ? [...lines, 'A worker can run those skills only if its skillTools has these tools.']
    : [];
}

function problemsOf({ path, warnings, error }: SkillResult): Problem[] {
  return [
    ...warnings.map(({ message }): Problem => ({ severity: 'warning', path, message })),
    ...(error ? [{ severity: 'error', path, message: error.message } as const] : []),
  ];
}

function summary({ skills, problems }: ImportResult, { publish }: ImportOptions): Line[] {
  const count = (wanted: SkillResult['outcome']) =>
    `${skills.filter(({ outcome }) => outcome === wanted).length} ${wanted}`;
  const outcomes = (['created', 'updated', 'unchanged', 'refused'] as const).map(count).join(', ');
  const unread = problems.filter(isError).length;
  const published = skills.filter((skill) => skill.published).length;
  const pending = skills
    .filter(({ version, active_version }) => version !== active_version)
    .filter(({ warnings }) => !warnings.some(({ code }) => code === 'registry_is_newer'))
    .map(({ name }) => name);
  return [
    `Skills: ${outcomes}${unread > 0 ? `, ${unread} unreadable` : ''}; ${published} published.`,
    ...(pending.length > 0 && !publish ? [`Not live until published: ${nameList(pending)}.`] : []),
  ];
}

function agentLines({ suggest }: Context, agent: AgentResult): Line[] {
  const { name, created, added, published, active_version, dirty } = agent;
  const gain =
    added.length > 0
      ? `${counted(added.length, 'skill')} added${published ? '' : ' to its draft'} (${nameList(added)})`
      : 'nothing added';
  const state = active_version
    ? `version ${active_version} is ${published ? 'now' : 'still'} live`
    : 'it has never been published';
  return [
    `Agent ${name}: ${created ? 'created, ' : ''}${gain}; ${state}.`,
    ...(dirty ? [`Its draft has changes that are not live: ${suggest('diff', `agent:${name}`)}`] : []),
    ...agent.warnings.map(({ message }) => warningLine(`agent ${name}: ${message}`)),
    ...agent.errors.map(({ message }) => errorLine(message)),
  ];
}
