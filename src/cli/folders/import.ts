import { type Client, RegistryError } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import { name as nameSchema, note as noteSchema } from '../../protocol/fields.js';
import { API_LIMITS } from '../../protocol/limits.js';
import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import { bareName } from '../releases/target.js';
import { failureOf, usageError } from '../terminal/failure.js';
import { checkOption } from '../terminal/option-values.js';
import type { Report } from '../terminal/terminal.js';
import { withRollout } from '../workers/wait.js';
import type { WaitOptions } from '../workers/wait-options.js';
import { addToAgent } from './add-to-agent.js';
import { readBases } from './bases.js';
import { importOne } from './import-one.js';
import { type ImportOptions, type ImportResult, reportImport, type SkillResult } from './import-report.js';
import { readFolder } from './read-folder.js';

export async function importSkills(
  context: Context,
  source: string,
  options: ImportOptions & WaitOptions,
): Promise<Report> {
  if (options.wait && !(options.publish && options.agent))
    throw usageError('--wait needs --publish and --agent too.');
  const agent = checkOption(nameSchema, options.agent && bareName('agent', options.agent), '--agent');
  checkOption(noteSchema, options.note, '--note');
  const client = connect(context);
  const { skills, problems } = await readFolder(source);
  const job = { context, client, source, options, bases: await readBases(source, skills) };
  const result: ImportResult = { problems, skills: [], agent: null, not_tried: [] };
  try {
    for (const skill of skills) {
      result.skills.push(await importOne(job, skill));
      context.terminal.progress('Importing', result.skills.length, skills.length);
    }
    await publishTogether(client, result.skills, options);
    const imported = result.skills.filter((skill) => !skill.error);
    if (agent && imported.length > 0) {
      result.agent = await addToAgent(context, client, agent, imported, options);
    }
  } catch (error) {
    if (!SkillcueError.isInstance(error)) throw error;
    result.error = failureOf(error, context.suggest);
    result.not_tried = skills.slice(result.skills.length).map((skill) => skill.name);
  }
  const report = reportImport(context, result, options);
  if (!result.agent?.active_version) return report;
  const waited = await withRollout(
    context,
    client,
    [{ kind: 'agent', record: result.agent }],
    options,
    report,
  );
  const exitCode = report.exitCode || waited.exitCode;
  return { ...waited, json: { ...(waited.json as object), ok: !exitCode }, exitCode };
}

/** A skill may have failed the required checks only because the rest of the folder was not live yet. */
async function publishTogether(
  client: Client,
  results: SkillResult[],
  { note, force }: ImportOptions,
): Promise<void> {
  const held = results.filter(({ error }) => error?.code === 'checks_failed');
  if (held.length === 0 || held.length > API_LIMITS.skillsPerPublish) return;
  const skills = held.map(({ id = '', version_id }) => ({ skill_id: id, version_id }));
  try {
    const { data } = await client.skills.publishMany({ skills, note, force });
    for (const [at, skill] of held.entries()) {
      Object.assign(skill, {
        error: undefined,
        published: data[at]?.published,
        active_version: skill.version,
      });
    }
  } catch (error) {
    if (!(error instanceof RegistryError && [409, 412].includes(error.status ?? 0))) throw error;
  }
}
