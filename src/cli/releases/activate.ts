import type { Client } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import type { Context } from '../command.js';
import type { Report } from '../terminal/terminal.js';
import { withRollout } from '../workers/wait.js';
import { beginRelease, type ReleaseOptions } from './release.js';
import { reportAgent, reportSkill } from './release-report.js';
import { findSkill, findTarget, type Target } from './target.js';

export async function rollback(
  context: Context,
  name: string,
  number: number | undefined,
  options: ReleaseOptions,
): Promise<Report> {
  const client = beginRelease(context, options);
  const target = await findTarget(client, name);
  const { active, rollback_to } = target.record;
  const versionId = number ? await idOfVersion(client, target, number) : undefined;
  if (number && number > ((active ?? rollback_to)?.number ?? 0)) {
    const state = active ? `newer than the live one, ${active.number}` : 'not an earlier published version';
    const message = `Nothing changed: version ${number} is ${state}, and a rollback only goes back. To make it live, use "${context.suggest('activate', name, number)}".`;
    throw new SkillcueError('not_earlier', message);
  }
  return withRollout(context, client, [target], options, await move(client, target, versionId, options));
}

export async function activate(
  context: Context,
  name: string,
  number: number,
  options: ReleaseOptions,
): Promise<Report> {
  const client = beginRelease(context, options);
  const target = await findTarget(client, name);
  const report = await move(client, target, await idOfVersion(client, target, number), options);
  return withRollout(context, client, [target], options, report);
}

export async function unpublish(context: Context, name: string, options: ReleaseOptions): Promise<Report> {
  const client = beginRelease(context, options);
  const before = await findSkill(client, name);
  const after = await client.skills.unpublish(before.id, { note: options.note, ifMatch: before.etag });
  const report = await reportSkill(client, before, after);
  const finish = (release: Report) =>
    withRollout(context, client, [{ kind: 'skill', record: before }], options, release);
  if (!before.active) return finish(report);
  const { rollback_to } = after;
  const ways = [
    ...(rollback_to
      ? [`To go back to version ${rollback_to.number}: ${context.suggest('rollback', name)}`]
      : []),
    `To undo the recall: ${context.suggest('activate', name, before.active.number)}`,
  ];
  return finish({ ...report, lines: [...report.lines, ...ways] });
}

async function idOfVersion(client: Client, { kind, record }: Target, number: number): Promise<string> {
  return (await client[`${kind}s`].version(record.id, number)).id;
}

/** To the version, or without one to the version that was active before. */
async function move(
  client: Client,
  { kind, record }: Target,
  versionId: string | undefined,
  { note, force }: ReleaseOptions,
): Promise<Report> {
  const { id } = record;
  // Two people who undo the same mistake at once must not go back two versions.
  const options = { note, force, ifMatch: record.etag };
  if (kind === 'agent') {
    const { activate, rollback } = client.agents;
    return reportAgent(
      client,
      record,
      await (versionId ? activate(id, versionId, options) : rollback(id, options)),
    );
  }
  const { activate, rollback } = client.skills;
  return reportSkill(
    client,
    record,
    await (versionId ? activate(id, versionId, options) : rollback(id, options)),
  );
}
