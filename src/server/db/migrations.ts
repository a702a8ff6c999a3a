import { sql } from 'kysely';
import { SkillcueError } from '../../core/errors.js';
import { accessSchema } from './schema/access.js';
import { chatSchema } from './schema/chat.js';
import { checksSchema } from './schema/checks.js';
import type { ColumnTypes } from './schema/column-types.js';
import { registrySchema } from './schema/registry.js';
import { sessionsSchema } from './schema/sessions.js';
import { sharingSchema } from './schema/sharing.js';
import { usageSchema } from './schema/usage.js';
import { workersSchema } from './schema/workers.js';
import type { Db } from './tables.js';
import { exclusively, isPostgres } from './transactions.js';

/** Each entry takes the schema one version up. Append only: released entries never change. */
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
    ].flatMap((schema) => schema(types)),
];

export async function migrate(db: Db): Promise<void> {
  const types = { bytes: isPostgres(db) ? 'bytea' : 'blob' };
  const createVersionTable = sql`create table if not exists schema_version (version integer not null)`;
  // SQLite takes its lock by writing to this table. PostgreSQL needs the lock to create it safely.
  if (!isPostgres(db)) await createVersionTable.execute(db);
  await exclusively(db, async (transaction) => {
    await createVersionTable.execute(transaction);
    const { version = 0 } =
      (await transaction.selectFrom('schema_version').selectAll().executeTakeFirst()) ?? {};
    if (version === MIGRATIONS.length) return;
    if (version > MIGRATIONS.length) {
      throw new SkillcueError(
        'database_too_new',
        `This database was written by a newer release of Skillcue: its schema is version ${version}, and this release knows up to ${MIGRATIONS.length}. Upgrade Skillcue.`,
      );
    }
    for (const statement of MIGRATIONS.slice(version).flatMap((migration) => migration(types)))
      await sql.raw(statement).execute(transaction);
    await transaction.deleteFrom('schema_version').execute();
    await transaction.insertInto('schema_version').values({ version: MIGRATIONS.length }).execute();
  });
}
