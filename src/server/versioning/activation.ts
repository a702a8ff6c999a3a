// The versions that stand, having been active and not rolled back since, form a stack with the active one on
// top. Going forward pushes. Going back pops all that lies above, so a second rollback goes further back.
import type { Warning } from '../../protocol/fields.js';
import type { Change } from '../audit/change.js';
import type { Resource, VersionRow } from '../db/tables.js';
import { Refusal } from '../refusal.js';
import type { Scope } from '../scope.js';
import { titleOf, updateResource } from './resources.js';
import { activeVersion, selectVersions } from './versions.js';

export interface Activation {
  resource: Resource;
  warnings: Warning[];
}

/** Makes a version active, with whatever else its kind requires. */
export type Activate = (change: Change, resource: Resource, version: VersionRow) => Promise<Activation>;

export const setActive: Activate = async (change, resource, version) => {
  if (version.id === resource.active_version_id) return { resource, warnings: [] };
  const previous = await activeVersion(change, resource);
  const undone = await rollbackOfText(change, resource, version.digest);
  const backwards = previous !== undefined && version.number < previous.number;
  const forwards = version.id === resource.latest_version_id ? 'publish' : 'activate';
  const revision = await change.record(`${resource.kind}.${backwards ? 'rollback' : forwards}`, resource, {
    version_id: version.id,
    number: version.number,
    previous_number: previous?.number ?? null,
  });
  const versions = change.db.updateTable('versions').where('resource_id', '=', resource.id);
  await versions
    .set({ rolled_back_revision: revision, rolled_back_by: change.caller.name, rolled_back_at: change.now })
    .where('number', '>', version.number)
    .whereRef('activated_revision', '>', 'rolled_back_revision')
    .execute();
  await versions.set({ activated_revision: revision }).where('id', '=', version.id).execute();
  return {
    resource: await updateResource(change, resource, {
      active_version_id: version.id,
      active_name: version.name,
    }),
    warnings: undone
      ? [{ code: 'rolled_back_text', message: `This text was live before, and ${describeRollback(undone)}.` }]
      : [],
  };
};

export async function rollbackTarget(scope: Scope, resource: Resource): Promise<VersionRow> {
  const target = await selectVersions(scope, resource)
    .where('id', '!=', resource.active_version_id ?? '')
    .whereRef('activated_revision', '>', 'rolled_back_revision')
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (target) return target;
  const reason = resource.active_version_id
    ? 'has no earlier published version to go back to. To choose a version yourself, activate it'
    : 'has never been published';
  throw new Refusal('no_earlier_version', `${titleOf(resource)} ${reason}.`);
}

/** Rollbacks that are still in force, newest first. */
export function selectRollbacks(scope: Scope, resource: Resource) {
  return selectVersions(scope, resource)
    .whereRef('rolled_back_revision', '>', 'activated_revision')
    .orderBy('rolled_back_revision', 'desc')
    .orderBy('number', 'desc')
    .limit(1);
}

/** The version in which this content was rolled back, unless it has been made active again since. */
export async function rollbackOfText(
  scope: Scope,
  resource: Resource,
  digest: string,
): Promise<VersionRow | undefined> {
  const undone = await selectRollbacks(scope, resource).where('digest', '=', digest).executeTakeFirst();
  if (!undone) return undefined;
  const revived = await selectVersions(scope, resource)
    .where('digest', '=', digest)
    .where('activated_revision', '>=', undone.rolled_back_revision)
    .limit(1)
    .executeTakeFirst();
  return revived ? undefined : undone;
}

export function describeRollback({ rolled_back_by, number, rolled_back_at }: VersionRow): string {
  return `${rolled_back_by} rolled back version ${number} at ${rolled_back_at}`;
}
