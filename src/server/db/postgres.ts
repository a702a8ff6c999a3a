import { randomUUID } from 'node:crypto';
import { CompiledQuery, PostgresDialect, sql } from 'kysely';
import { SkillcueError } from '../../core/errors.js';
import { type Backend, noRegistryAt, type OpenOptions } from './backend.js';
import { CHANNEL, PostgresListener } from './postgres-listener.js';
import { createPool } from './postgres-pool.js';

export function openPostgres(url: string, { creates, timesOut }: OpenOptions): Backend {
  const name = describeUrl(url);
  const sender = randomUUID();
  let listener: PostgresListener | undefined;
  return {
    name,
    dialect: new PostgresDialect({ pool: createPool(url, timesOut) }),
    async prepare(db) {
      const { encoding, registry } = await db
        .selectNoFrom([
          sql<string>`current_setting('server_encoding')`.as('encoding'),
          sql<string | null>`to_regclass('schema_version')`.as('registry'),
        ])
        .executeTakeFirstOrThrow();
      if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and Skillcue needs UTF8.`);
      if (!creates && registry === null) throw noRegistryAt(name);
    },
    async broadcast(connection, notices) {
      const statement = 'select pg_notify($1, $2 || notice) from unnest($3::text[]) as notice';
      await connection.executeQuery(CompiledQuery.raw(statement, [CHANNEL, sender, notices]));
    },
    listen(receiver) {
      listener = new PostgresListener(url, {
        setListening: (isListening) => receiver.setListening(isListening),
        deliver(message) {
          // This process heard its own at the commit.
          if (!message.startsWith(sender)) receiver.deliver(message.slice(sender.length));
        },
      });
      return listener.start();
    },
    async close(db) {
      listener?.stop();
      await db.destroy();
    },
  };
}

/** Without the user, the password and the query, which can hold a password too. */
export function describeUrl(url: string): string {
  const parsed = /^postgres(ql)?:\/\//.test(url) ? URL.parse(url) : null;
  // With an unescaped "/", "?" or "#", part of the password would pass for the host, the path or the query.
  if (
    parsed &&
    !parsed.hash &&
    !parsed.pathname.includes('@') &&
    (parsed.pathname || !parsed.search.includes('@'))
  )
    return `postgres://${parsed.host}${parsed.pathname}`;
  throw new SkillcueError(
    'invalid_database_url',
    'The database URL must look like postgres://user:password@host:5432/database, with any "/", "?", "#" or "@" in the password percent-encoded.',
  );
}
