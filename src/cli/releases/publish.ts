import { SkillcueError } from '../../core/errors.js';
import type { Context } from '../command.js';
import { connect } from '../local/connect.js';
import { usageError } from '../terminal/failure.js';
import type { Report } from '../terminal/terminal.js';
import { reportAgent, reportSkill } from './release-report.js';
import { findTarget } from './target.js';

export async function publish(
  context: Context,
  name: string,
  reviewed: number | undefined,
  { note }: { note?: string },
): Promise<Report> {
  const client = connect(context);
  const { kind, record } = await findTarget(client, name);
  const guard = { ifMatch: record.etag };
  if (kind === 'agent') {
    if (reviewed)
      throw usageError(
        `An agent's draft has no number. To make a version live, use "${context.suggest('rollback', name, reviewed)}".`,
      );
    return reportAgent(client, record, await client.agents.publish(record.id, { ...guard, note }));
  }
  if (note !== undefined) throw usageError('A skill takes its --note when it is saved, as by import.');
  const { number, created_by } = record.latest;
  if (reviewed && reviewed !== number) {
    const message = `Nothing was published: the latest version is ${number}, saved by ${created_by}, not ${reviewed}. Review it with "${context.suggest('diff', name)}".`;
    throw new SkillcueError('not_latest', message);
  }
  return reportSkill(client, record, await client.skills.publish(record.id, guard));
}

export async function rollback(context: Context, name: string, number: number | undefined): Promise<Report> {
  const client = connect(context);
  const { kind, record } = await findTarget(client, name);
  const { id } = record;
  // Two people who undo the same mistake at once must not go back two versions.
  const guard = { ifMatch: record.etag };
  const version = number ? await client[`${kind}s`].version(id, number) : undefined;
  if (kind === 'agent') {
    const { activate, rollback } = client.agents;
    return reportAgent(
      client,
      record,
      await (version ? activate(id, version.id, guard) : rollback(id, guard)),
    );
  }
  const { activate, rollback } = client.skills;
  return reportSkill(client, record, await (version ? activate(id, version.id, guard) : rollback(id, guard)));
}
