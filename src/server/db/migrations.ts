import { sql } from 'kysely';
import { SkillcueError } from '../../core/errors.js';
import { accessSchema } from './schema/access.js';
import { chatSchema } from './schema/chat.js';
import { checksSchema } from './schema/checks.js';
import type { ColumnTypes } from './schema/column-types.js';
import { operationsSchema } from './schema/operations.js';
import { registrySchema } from './schema/registry.js';
import { sessionsSchema } from './schema/sessions.js';
import { sharingSchema } from './schema/sharing.js';
import { usageSchema } from './schema/usage.js';
import { workersSchema } from './schema/workers.js';
import type { Db } from './tables.js';
import { exclusively, isPostgres } from './transactions.js';

/**
 * Each entry takes the schema one version up. Append only: released entries never change. An entry only adds
 * tables, and columns with defaults, since older replicas go on running and older backups are loaded as they are.
 */
const MIGRATIONS: readonly ((types: ColumnTypes) => string[])[] = [
  (types) =>
    [
      accessSchema,
      registrySchema,
      workersSchema,
      checksSchema,
      chatSchema,
      usageSchema,
      sessionsSchema,
      sharingSchema,
      operationsSchema,
    ].flatMap((schema) => schema(types)),
];

export const SCHEMA_VERSION = MIGRATIONS.length;

export function migrationStatements(from: number, to: number, types: ColumnTypes): string[] {
  return MIGRATIONS.slice(from, to).flatMap((migration) => migration(types));
}

/** 0 for a new database. Throws for one that this release does not know. */
export async function readSchemaVersion(db: Db): Promise<number> {
  const { version = 0 } = (await db.selectFrom('schema_version').selectAll().executeTakeFirst()) ?? {};
  if (version <= SCHEMA_VERSION) return version;
  throw new SkillcueError(
    'database_too_new',
    `This database was written by a newer release of Skillcue: its schema is version ${version}, and this release knows up to ${SCHEMA_VERSION}. Upgrade Skillcue.`,
  );
}

export async function migrate(db: Db): Promise<void> {
  const types = { bytes: isPostgres(db) ? 'bytea' : 'blob' };
  const createVersionTable = sql`create table if not exists schema_version (version integer not null)`;
  // SQLite takes its lock by writing to this table. PostgreSQL needs the lock to create it safely.
  if (!isPostgres(db)) await createVersionTable.execute(db);
  await exclusively(db, async (transaction) => {
    await createVersionTable.execute(transaction);
    const version = await readSchemaVersion(transaction);
    if (version === SCHEMA_VERSION) return;
    for (const statement of migrationStatements(version, SCHEMA_VERSION, types))
      await sql.raw(statement).execute(transaction);
    await transaction.deleteFrom('schema_version').execute();
    await transaction.insertInto('schema_version').values({ version: SCHEMA_VERSION }).execute();
  });
}
