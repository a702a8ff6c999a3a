import { RegistryError } from '../../client/index.js';
import { SkillcueError } from '../../core/errors.js';
import { describeAmbiguity } from '../../protocol/problems.js';
import type { Context } from '../command.js';
import { allRows } from '../local/connect.js';
import type { Report } from '../terminal/terminal.js';
import { didYouMean, nearestName } from './nearest-name.js';
import { beginRelease, type ReleaseOptions } from './release.js';
import { agentsOf, describeAgents } from './standing.js';
import { bareName, findTarget } from './target.js';

export async function remove(context: Context, given: string, options: ReleaseOptions): Promise<Report> {
  const client = beginRelease(context, options);
  const { kind, record } = await findTarget(client, given);
  const { id, name, etag } = record;
  const { note, force } = options;
  if (kind === 'agent' && record.active && !force) {
    const message = `The agent "${name}" is published. Its workers would start no more conversations, and it cannot be brought back. To delete it all the same, use --force.`;
    throw new SkillcueError('agent_published', message);
  }
  await client[`${kind}s`].delete(id, { note, force, ifMatch: etag });
  const undo = kind === 'skill' ? [`An admin can bring it back: ${context.suggest('undelete', id)}`] : [];
  return { json: { kind, id, name, deleted: true }, lines: [`The ${kind} ${name} is deleted.`, ...undo] };
}

export async function undelete(context: Context, given: string, options: ReleaseOptions): Promise<Report> {
  const client = beginRelease(context, options);
  const wanted = bareName('skill', given);
  const deleted = await allRows((page) => client.skills.list({ ...page, deleted: true }));
  const ids = deleted
    .filter(({ id, name, active }) => [id, name, active?.name].includes(wanted))
    .map(({ id }) => id);
  const [id] = ids;
  if (!id) {
    const guess = nearestName(
      wanted,
      deleted.map(({ name }) => name),
    );
    throw new SkillcueError('not_deleted', `There is no deleted skill "${wanted}".${didYouMean(guess)}`);
  }
  if (ids.length > 1) throw new RegistryError('ambiguous_name', describeAmbiguity(wanted, ids), { ids });
  const { name, active } = await client.skills.restore(id, { note: options.note });
  const agents = await agentsOf(client, id);
  return {
    json: { kind: 'skill', id, name, active_version: active?.number ?? null, agents },
    lines: [
      `The skill ${name} is back, ${active ? `with version ${active.number} live` : 'unpublished'}.`,
      ...describeAgents(agents),
    ],
  };
}
