import type { Client, SkillSummary, SkillVersion } from '../../client/index.js';
import type { Skill } from '../../core/skills/skill.js';
import { type Problem, writeSkills } from '../../files/index.js';
import { describeAmbiguity } from '../../protocol/problems.js';
import type { Context } from '../command.js';
import { allRows, connect } from '../local/connect.js';
import { findAgent } from '../releases/target.js';
import { counted, nameList } from '../terminal/format.js';
import { EXIT, type Report } from '../terminal/terminal.js';
import { isError, problemLines } from './read-folder.js';

interface ExportOptions {
  latest?: boolean;
  agent?: string;
  force?: boolean;
}

export async function exportSkills(context: Context, dir: string, options: ExportOptions): Promise<Report> {
  const { terminal } = context;
  const client = connect(context);
  const rows = await chooseSkills(client, options);
  const problems = options.latest ? [] : pendingWork(dir, rows);
  const wanted = withoutSharedNames(
    rows.flatMap((row) => {
      const version = options.latest ? row.latest : row.active;
      return version ? [{ id: row.id, name: version.name, version: version.number }] : [];
    }),
    (message) => problems.push({ severity: 'error', path: dir, message }),
  );

  const versions: SkillVersion[] = [];
  for (const { id, version } of wanted) {
    versions.push(await client.skills.version(id, version));
    terminal.progress('Fetching skills', versions.length, wanted.length);
  }
  const fileCount = versions.reduce((sum, { files }) => sum + files.length, 0);
  let fetched = 0;
  const readFile = (sha256: string) =>
    client.files.read(sha256).finally(() => terminal.progress('Fetching files', ++fetched, fileCount));
  const skills = versions.map((version) => toSkill(version, readFile));
  const written = await writeSkills(dir, skills, { overwrite: options.force });
  problems.push(...written.problems);

  const ok = !problems.some(isError);
  return {
    json: { ok, skills: wanted.map((skill, at) => ({ ...skill, path: written.paths[at] })), problems },
    lines: [
      ...problemLines(problems),
      `Wrote the ${options.latest ? 'latest' : 'published'} text of ${counted(skills.length, 'skill')} to ${dir}.`,
    ],
    exitCode: ok ? EXIT.ok : EXIT.failed,
  };
}

async function chooseSkills(client: Client, { agent, latest }: ExportOptions): Promise<SkillSummary[]> {
  if (agent === undefined) return allRows(client.skills.list);
  const { draft, active } = await findAgent(client, agent, { published: !latest });
  const ids = new Set((latest ? draft : active)?.skills.map(({ skill_id }) => skill_id));
  return (await allRows(client.skills.list)).filter(({ id }) => ids.has(id));
}

/** What a folder of published text lacks. */
function pendingWork(path: string, rows: readonly SkillSummary[]): Problem[] {
  const warn = (what: string, skills: SkillSummary[]): Problem[] => {
    const message = `${what}: ${nameList(skills.map(({ name }) => name))}. --latest writes the latest versions.`;
    return skills.length > 0 ? [{ severity: 'warning', path, message }] : [];
  };
  return [
    ...warn(
      'Never published, so left out',
      rows.filter(({ active }) => !active),
    ),
    ...warn(
      'These have a newer version that is not live, so importing the folder counts as a change to them',
      rows.filter(({ active, dirty }) => active && dirty),
    ),
  ];
}

/** One folder cannot hold two skills, and picking one would pass it off as the other. */
function withoutSharedNames<Row extends { id: string; name: string }>(
  rows: Row[],
  refuse: (message: string) => void,
): Row[] {
  const idsByName = new Map<string, string[]>();
  for (const { id, name } of rows) idsByName.set(name, [...(idsByName.get(name) ?? []), id]);
  for (const [name, ids] of idsByName) {
    if (ids.length > 1)
      refuse(`Not written. ${describeAmbiguity(name, ids)} On one --agent, names are unique.`);
  }
  return rows.filter(({ name }) => idsByName.get(name)?.length === 1);
}

function toSkill(version: SkillVersion, readFile: (sha256: string) => Promise<Uint8Array>): Skill {
  const { name, description, instructions, tools, examples, counter_examples, metadata } = version;
  const files = version.files.map(({ path, size, sha256 }) => [path, { size, read: () => readFile(sha256) }]);
  return {
    name,
    description,
    instructions,
    tools,
    examples,
    counterExamples: counter_examples,
    metadata,
    files: Object.fromEntries(files),
  };
}
