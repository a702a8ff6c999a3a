import { type Client, type ImportedSkill, RegistryError } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import type { FolderSkill } from '../../files/index.js';
import type { ImportBase } from '../../protocol/export-record.js';
import { HELD_BACK } from '../../protocol/held-back.js';
import type { Context } from '../command.js';
import { ungrantedTools } from '../releases/standing.js';
import { failureOf } from '../terminal/failure.js';
import { conflictAdvice } from './conflict-advice.js';
import type { ImportOptions, SkillResult } from './import-report.js';
import { acceptableInput } from './read-folder.js';

interface Job {
  context: Context;
  client: Client;
  source: string;
  bases: ReadonlyMap<string, ImportBase>;
  options: ImportOptions;
}

/** These are about one skill. Any other failure, such as a bad key or an outage, would meet them all. */
const REFUSAL_STATUSES = [409, 413, 422];

export async function importOne(job: Job, skill: FolderSkill): Promise<SkillResult> {
  const { context, client, source } = job;
  const { name, path } = skill;
  try {
    return await send(job, skill);
  } catch (thrown) {
    if (!SkillcueError.isInstance(thrown)) throw thrown;
    if (thrown instanceof RegistryError && !REFUSAL_STATUSES.includes(thrown.status ?? 0)) throw thrown;
    const error = failureOf(thrown, context.suggest);
    if (error.code === 'import_conflict')
      error.message += ` ${await conflictAdvice(context, client, source, skill)}`;
    return { name, path, outcome: 'refused', published: false, warnings: [], error };
  }
}

async function send({ context, client, bases, options }: Job, skill: FolderSkill): Promise<SkillResult> {
  const { publish, force, note } = options;
  const input = { ...(await acceptableInput(skill)), base: bases.get(skill.name), force, note };
  try {
    return resultOf(context, skill, await client.skills.import({ ...input, publish }));
  } catch (error) {
    if (!(error instanceof RegistryError && HELD_BACK.includes(error.code))) throw error;
    const saved = await client.skills.import(input);
    const result = resultOf(context, skill, saved);
    const cause =
      error.code === 'tool_not_granted'
        ? grantAdvice(context, saved)
        : failureOf(error, context.suggest).message;
    return {
      ...result,
      warnings: result.warnings.filter(({ code }) => code !== error.code),
      error: {
        code: error.code,
        message: `Saved as version ${saved.latest.number}, but not published. ${cause}`,
      },
    };
  }
}

function resultOf(context: Context, { name, path }: FolderSkill, skill: ImportedSkill): SkillResult {
  const { id, outcome, published, latest, active, newly_granted } = skill;
  const warnings = [...skill.warnings];
  const isLeftAlone = warnings.some(({ code }) => code === 'registry_is_newer');
  if (!isLeftAlone && ungrantedTools(skill, latest).length > 0) {
    warnings.push({ code: 'tool_not_granted', message: grantAdvice(context, skill) });
  }
  return {
    name,
    path,
    outcome,
    published,
    id,
    version: latest.number,
    version_id: latest.id,
    active_version: active?.number ?? null,
    newly_granted,
    warnings,
  };
}

function grantAdvice({ suggest }: Context, skill: ImportedSkill): string {
  const command = suggest('grant', skill.name, ...ungrantedTools(skill, skill.latest));
  return `It asks for tools that an admin must grant: ${command}`;
}
