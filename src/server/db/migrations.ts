import { sql } from 'kysely';
import { SkillcueError } from '../../core/errors.js';
import type { Db } from './tables.js';

/** Each entry takes the schema one version up. Append only: released entries never change. */
const MIGRATIONS: readonly (readonly string[])[] = [
  [
    `create table organizations (
      id text primary key, name text not null unique, revision integer not null, stamp text not null,
      created_at text not null)`,
    `create table api_keys (
      id text primary key, organization_id text not null references organizations (id), name text not null,
      role text not null, secret_digest text not null unique, created_revision integer not null,
      created_by text not null, created_at text not null, revoked_at text,
      unique (organization_id, created_revision))`,
    `create table audit_entries (
      organization_id text not null references organizations (id), revision integer not null,
      action text not null, target_id text not null, target_name text not null, actor text not null,
      key_id text, details text not null, created_at text not null,
      primary key (organization_id, revision))`,
    'create index audit_by_target on audit_entries (organization_id, target_id, revision)',
    `create table resources (
      id text primary key, organization_id text not null references organizations (id), kind text not null,
      name text not null, active_name text, latest_version_id text, active_version_id text,
      granted_tools text not null, etag text not null, created_revision integer not null,
      created_at text not null, updated_at text not null, deleted_at text, deleted_by text)`,
    'create index resources_in_order on resources (organization_id, kind, created_revision)',
    'create index resources_by_name on resources (name, organization_id)',
    'create index resources_by_active_name on resources (active_name, organization_id)',
    `create table versions (
      id text primary key, resource_id text not null references resources (id), number integer not null,
      name text not null, digest text not null, note text, created_by text not null, created_at text not null,
      activated_revision integer not null, rolled_back_revision integer not null, rolled_back_by text,
      rolled_back_at text, summary text not null, body text not null,
      unique (resource_id, number))`,
    `create table files (
      organization_id text not null references organizations (id), sha256 text not null,
      size integer not null, is_binary integer not null, published integer not null, content blob not null,
      primary key (organization_id, sha256))`,
    `create table skill_imports (
      organization_id text not null references organizations (id), name text not null,
      skill_id text not null references resources (id), digest text not null, revision integer not null,
      primary key (organization_id, name))`,
    'create index imports_by_skill on skill_imports (skill_id, revision)',
    'create table agent_drafts (agent_id text primary key references resources (id), draft text not null)',
    `create table agent_references (
      agent_id text not null references resources (id), stage text not null,
      resource_id text not null references resources (id),
      primary key (agent_id, stage, resource_id))`,
    'create index references_by_resource on agent_references (resource_id)',
    `create table rolled_back_references (
      agent_id text not null references resources (id), resource_id text not null references resources (id),
      rolled_back_by text not null, rolled_back_at text not null,
      primary key (agent_id, resource_id))`,
  ],
];

/** A transaction that holds the lock on the whole registry from its start, against other processes too. */
export function exclusively<Result>(db: Db, work: (transaction: Db) => Promise<Result>): Promise<Result> {
  return db.transaction().execute(async (transaction) => {
    await sql`update schema_version set version = version`.execute(transaction);
    return work(transaction);
  });
}

export async function migrate(db: Db): Promise<void> {
  await sql`create table if not exists schema_version (version integer not null)`.execute(db);
  await exclusively(db, async (transaction) => {
    const { version = 0 } =
      (await transaction.selectFrom('schema_version').selectAll().executeTakeFirst()) ?? {};
    if (version === MIGRATIONS.length) return;
    if (version > MIGRATIONS.length) {
      throw new SkillcueError(
        'database_too_new',
        `This database was written by a newer release of Skillcue: its schema is version ${version}, and this release knows up to ${MIGRATIONS.length}. Upgrade Skillcue.`,
      );
    }
    for (const statement of MIGRATIONS.slice(version).flat()) await sql.raw(statement).execute(transaction);
    await transaction.deleteFrom('schema_version').execute();
    await transaction.insertInto('schema_version').values({ version: MIGRATIONS.length }).execute();
  });
}
