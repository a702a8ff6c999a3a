import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Client, SkillSummary, SkillVersion } from '../../client/index.js';
import { type Problem, writeSkills } from '../../files/index.js';
import { asSkill } from '../../protocol/as-skill.js';
import type { ImportBase } from '../../protocol/export-record.js';
import { describeAmbiguity } from '../../protocol/problems.js';
import type { Context } from '../command.js';
import { allRows, connect } from '../local/connect.js';
import { findAgent, findSkill } from '../releases/target.js';
import { usageError } from '../terminal/failure.js';
import { counted, nameList } from '../terminal/format.js';
import { EXIT, type Report } from '../terminal/terminal.js';
import { readBasesIn, writeBases } from './bases.js';
import { isError, problemLines } from './read-folder.js';

interface ExportOptions {
  latest?: boolean;
  agent?: string;
  skill?: string;
  force?: boolean;
}

export async function exportSkills(context: Context, dir: string, options: ExportOptions): Promise<Report> {
  if (options.agent && options.skill) throw usageError('Give --agent or --skill, not both.');
  const { terminal } = context;
  const client = connect(context);
  const bases = await readBasesIn(dir);
  const rows = await chooseSkills(client, options);
  const problems = options.latest ? [] : pendingWork(dir, rows);
  const wanted = withoutSharedNames(
    rows.flatMap((row) => {
      const version = options.latest ? row.latest : row.active;
      return version ? [{ id: row.id, name: version.name }] : [];
    }),
    (message) => problems.push({ severity: 'error', path: dir, message }),
  );

  const exported: { id: string; version: SkillVersion; base: ImportBase }[] = [];
  const export_id = randomUUID();
  for (const [at, { id }] of wanted.entries()) {
    // One read, so that the revision is that of the very text.
    const { latest, active, revision, warnings } = await client.skills.get(id);
    const version = options.latest ? latest : active;
    if (version) exported.push({ id, version, base: { version_id: version.id, revision, export_id } });
    const undone = options.latest && warnings.find(({ code }) => code === 'rolled_back_text');
    if (undone) problems.push({ severity: 'warning', path: join(dir, latest.name), message: undone.message });
    terminal.progress('Fetching skills', at + 1, wanted.length);
  }
  const versions = exported.map(({ version }) => version);
  const fileCount = versions.reduce((sum, { files }) => sum + files.length, 0);
  let fetched = 0;
  const readFile = (sha256: string) =>
    client.files.read(sha256).finally(() => terminal.progress('Fetching files', ++fetched, fileCount));
  const skills = versions.map((version) => asSkill(version, readFile));
  const written = await writeSkills(dir, skills, { overwrite: options.force });
  problems.push(...written.problems);
  for (const { version, base } of exported) bases.set(version.name, base);
  await writeBases(dir, bases);

  const ok = !problems.some(isError);
  return {
    json: {
      ok,
      skills: exported.map(({ id, version }, at) => ({
        id,
        name: version.name,
        version: version.number,
        path: written.paths[at],
      })),
      problems,
    },
    lines: [
      ...problemLines(problems),
      `Wrote the ${options.latest ? 'latest' : 'published'} text of ${counted(skills.length, 'skill')} to ${dir}.`,
    ],
    exitCode: ok ? EXIT.ok : EXIT.failed,
  };
}

async function chooseSkills(
  client: Client,
  { agent, skill, latest }: ExportOptions,
): Promise<SkillSummary[]> {
  if (skill !== undefined) return [await findSkill(client, skill)];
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
      'Not published, so left out',
      rows.filter(({ active }) => !active),
    ),
    ...warn(
      'These have a newer version that is not live, which an edit of this copy would replace',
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
