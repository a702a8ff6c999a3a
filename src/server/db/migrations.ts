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
    for (const statement of MIGRATIONS.slice(version).flatMap((migration) => migration({ bytes: 'blob' })))
      await sql.raw(statement).execute(transaction);
    await transaction.deleteFrom('schema_version').execute();
    await transaction.insertInto('schema_version').values({ version: MIGRATIONS.length }).execute();
  });
}
