import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Kysely, type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import Sqlite from 'libsql';
import { SkillcueError } from '../../core/errors.js';
import { migrate } from './migrations.js';
import type { Db, Tables } from './tables.js';

export function databasePath(dataDir: string): string {
  return join(dataDir, 'skillcue.db');
}

/** Opens the database in `dataDir`, creating and migrating it as needed. Several processes may hold it open. */
export async function openDatabase(dataDir: string): Promise<Db> {
  let sqlite: Sqlite.Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    sqlite = new Sqlite(databasePath(dataDir));
    sqlite.exec(`pragma busy_timeout = 5000; pragma journal_mode = wal;
      pragma synchronous = full; pragma foreign_keys = on`);
    const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: sqlite as SqliteDatabase }) });
    await migrate(db);
    return db;
  } catch (cause) {
    sqlite?.close();
    if (SkillcueError.isInstance(cause)) throw cause;
    const message = `Cannot open the database ${databasePath(dataDir)}: ${(cause as Error).message}`;
    throw new SkillcueError('database_unavailable', message, { cause });
  }
}

export async function closeDatabase(db: Db): Promise<void> {
  // libsql closes lazily, so fold the log in now: a stopped registry is then one complete file.
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
  await db.destroy();
}

export function isBusy(error: unknown): boolean {
  return String((error as { code?: unknown }).code).startsWith('SQLITE_BUSY');
}
