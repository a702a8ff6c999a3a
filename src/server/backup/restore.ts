import { sql } from 'kysely';
import { SkillcueError } from '../../core/errors.js';
import type { Organization } from '../../protocol/access.js';
import { withAuditUnlocked } from '../audit/append-only.js';
import { beginChange } from '../audit/change.js';
import { type DatabaseLocation, withDatabase } from '../db/database.js';
import { SCHEMA_VERSION } from '../db/migrations.js';
import { notify } from '../db/notifications.js';
import type { Db } from '../db/tables.js';
import { exclusively, isPostgres } from '../db/transactions.js';
import { operator, selectOrganizations } from '../organizations/organizations.js';
import { quoteAll } from '../refusal.js';
import { readBackup } from './file-format.js';
import { loadRows } from './load-rows.js';
import { readRevocations, rememberRevocations, revokeAgain } from './revocations.js';
import { type BackupSummary, RowCounter } from './summary.js';
import { describeTables, untyped } from './tables.js';

export interface RestoredOrganization extends Organization {
  /** The names of keys that are valid in the backup, and that stay revoked. */
  still_revoked: string[];
  has_admin_key: boolean;
  /** Names. One that was made private after the backup is among them again. */
  public_agents: string[];
}

export interface RestoreSummary extends BackupSummary {
  organizations: RestoredOrganization[];
}

/** Reads a whole backup, and throws unless it is sound. It opens no database. */
export async function checkBackup(path: string): Promise<BackupSummary> {
  const counter = new RowCounter();
  return counter.summarize(await readBackup(path, (entry) => counter.add(entry)));
}

/** Replaces the registry with a backup, in one transaction. Servers may go on running. */
export async function restore(
  location: DatabaseLocation,
  path: string,
  { force = false } = {},
): Promise<RestoreSummary> {
  // First without a lock, so that a bad file neither holds up a write nor creates a database.
  const summary = await checkBackup(path);
  async function replace(db: Db): Promise<RestoredOrganization[]> {
    if (!force) await assertEmpty(db);
    await replaceTables(db, path);
    const restored: RestoredOrganization[] = [];
    for (const organization of await selectOrganizations(db).execute())
      restored.push(await recordRestore(db, organization, summary));
    await notify(db, 'restore');
    return restored;
  }
  const organizations = await withDatabase(location, (db) => exclusively(db, replace), { creates: true });
  return { ...summary, organizations };
}

async function assertEmpty(db: Db): Promise<void> {
  const names = (await selectOrganizations(db).execute()).map(({ name }) => name);
  if (names.length === 0) return;
  throw new SkillcueError(
    'restore_needs_force',
    `This database already holds a registry (organizations: ${quoteAll(names)}), and a restore replaces all of it. Back it up, then repeat with --force.`,
  );
}

async function replaceTables(db: Db, path: string): Promise<void> {
  const tables = describeTables(SCHEMA_VERSION);
  const names = tables.map(({ name }) => name);
  // Writers wait, and readers see the old state until the commit. SQLite has its lock already.
  if (isPostgres(db)) await sql`lock table ${sql.join(names.map(sql.table))} in exclusive mode`.execute(db);
  const revocations = await readRevocations(db);
  await withAuditUnlocked(db, async () => {
    // Not `truncate`, which would show empty tables to a read that is under way.
    for (const name of names.toReversed()) await untyped(db).deleteFrom(name).execute();
  });
  await loadRows(db, path, tables);
  await rememberRevocations(db, revocations);
}

async function recordRestore(
  db: Db,
  organization: Organization,
  { created_at }: BackupSummary,
): Promise<RestoredOrganization> {
  const change = await beginChange(db, operator(organization.id));
  const still_revoked = await revokeAgain(change);
  await change.record('registry.restore', organization, { backup_created_at: created_at });
  const adminKey = await db
    .selectFrom('api_keys')
    .select('id')
    .where('organization_id', '=', organization.id)
    .where('role', '=', 'admin')
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  const publicAgents = await db
    .selectFrom('public_agents')
    .innerJoin('resources as agent', 'agent.id', 'public_agents.agent_id')
    .select('agent.name')
    .where('agent.organization_id', '=', organization.id)
    .where('agent.deleted_at', 'is', null)
    .orderBy('agent.created_revision')
    .execute();
  return {
    ...organization,
    still_revoked,
    has_admin_key: adminKey !== undefined,
    public_agents: publicAgents.map(({ name }) => name),
  };
}
