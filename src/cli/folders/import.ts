import { type Client, type ImportedSkill, RegistryError } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import type { FolderSkill } from '../../files/index.js';
import { name as nameSchema, note as noteSchema } from '../../protocol/fields.js';
import { validate } from '../../server/refusal.js';
import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import { ungrantedTools } from '../releases/standing.js';
import { type Failure, failureOf } from '../terminal/failure.js';
import type { Report } from '../terminal/terminal.js';
import { addToAgent } from './add-to-agent.js';
import { type ImportOptions, type ImportResult, reportImport, type SkillResult } from './import-report.js';
import { acceptableInput, readFolder } from './read-folder.js';

/** These are about one skill. Any other failure, such as a bad key or an outage, would meet them all. */
const REFUSAL_STATUSES = [409, 413, 422];

export async function importSkills(context: Context, dir: string, options: ImportOptions): Promise<Report> {
  validate(nameSchema.optional(), options.agent, '--agent');
  validate(noteSchema, options.note, '--note');
  const client = connect(context);
  const { skills, problems } = await readFolder(dir);
  const result: ImportResult = { problems, skills: [], agent: null, not_tried: [] };
  try {
    for (const skill of skills) {
      result.skills.push(await importOne(context, client, skill, options));
      context.terminal.progress('Importing', result.skills.length, skills.length);
    }
    const imported = result.skills.filter((skill) => !skill.error);
    if (options.agent && imported.length > 0) {
      result.agent = await addToAgent(client, options.agent, imported, options);
    }
  } catch (error) {
    if (!SkillcueError.isInstance(error)) throw error;
    result.error = failureOf(error);
    result.not_tried = skills.slice(result.skills.length).map((skill) => skill.name);
  }
  return reportImport(context, result, options);
}

async function importOne(
  context: Context,
  client: Client,
  skill: FolderSkill,
  { publish, force, note }: ImportOptions,
): Promise<SkillResult> {
  const { name, path } = skill;
  try {
    const input = { ...(await acceptableInput(skill)), force, note };
    try {
      return resultOf(context, path, await client.skills.import({ ...input, publish }));
    } catch (error) {
      if (!(error instanceof RegistryError && error.code === 'tool_not_granted')) throw error;
      // An admin can review and grant only what the registry holds.
      const saved = await client.skills.import(input);
      const message = `Saved as version ${saved.latest.number}, but not published. ${grantAdvice(context, saved)}`;
      return { ...resultOf(context, path, saved), warnings: [], error: { code: error.code, message } };
    }
  } catch (error) {
    return { name, path, outcome: 'refused', published: false, warnings: [], error: refusalOf(error) };
  }
}

function resultOf(context: Context, path: string, skill: ImportedSkill): SkillResult {
  const { id, name, outcome, published, latest, active } = skill;
  const warnings = [...skill.warnings];
  if (ungrantedTools(skill, latest).length > 0) {
    warnings.push({ code: 'tool_not_granted', message: grantAdvice(context, skill) });
  }
  return {
    name,
    path,
    outcome,
    published,
    id,
    version: latest.number,
    active_version: active?.number ?? null,
    warnings,
  };
}

function grantAdvice({ suggest }: Context, skill: ImportedSkill): string {
  const command = suggest('grant', skill.name, ...ungrantedTools(skill, skill.latest));
  return `It asks for tools that an admin must grant: ${command}`;
}

function refusalOf(error: unknown): Failure {
  if (!SkillcueError.isInstance(error)) throw error;
  if (error instanceof RegistryError && !REFUSAL_STATUSES.includes(error.status ?? 0)) throw error;
  return failureOf(error);
}
