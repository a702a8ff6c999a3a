import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import Sqlite from 'libsql';
import { type Backend, noRegistryAt, type OpenOptions } from './backend.js';

export function openSqlite(dataDir: string, { creates }: OpenOptions): Backend {
  const path = join(dataDir, 'skillcue.db');
  if (!creates && !existsSync(path)) throw noRegistryAt(path);
  return {
    name: path,
    dialect: new SqliteDialect({ database: async () => connect(path) }),
    async prepare() {},
    // SQLite has no way to tell another process, which finds out by polling.
    async broadcast() {},
    listen: async (receiver) => receiver.setListening(true),
    async close(db) {
      // libsql closes lazily, so fold the log in now: a stopped registry is then one complete file.
      await sql`pragma wal_checkpoint(truncate)`.execute(db);
      await db.destroy();
    },
  };
}

function connect(path: string): SqliteDatabase {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const sqlite = new Sqlite(path);
  try {
    sqlite.exec(`pragma busy_timeout = 5000; pragma journal_mode = wal;
      pragma synchronous = full; pragma foreign_keys = on`);
  } catch (error) {
    sqlite.close();
    throw error;
  }
  return sqlite as SqliteDatabase;
}
