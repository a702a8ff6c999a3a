import { sql } from 'kysely';
import type { Db } from '../db/tables.js';
import { isPostgres } from '../db/transactions.js';

const MESSAGE = 'The audit log is append-only.';
const SQLITE_EVENTS = ['update', 'delete'];

/** Statements that make the database itself refuse to change or delete an audit entry. */
export function auditTriggers(postgres: boolean): string[] {
  if (!postgres) {
    return SQLITE_EVENTS.map(
      (event) => `create trigger audit_no_${event} before ${event} on audit_entries
        begin select raise(abort, '${MESSAGE}'); end`,
    );
  }
  return [
    `create or replace function refuse_audit_change() returns trigger language plpgsql
      as $$ begin raise exception '${MESSAGE}'; end $$`,
    `create trigger audit_no_change before update or delete or truncate on audit_entries
      for each statement execute function refuse_audit_change()`,
  ];
}

/** For a restore alone, inside its transaction: nobody else ever sees the log without its triggers. */
export async function withAuditUnlocked<Result>(
  transaction: Db,
  work: () => Promise<Result>,
): Promise<Result> {
  // Dropping a trigger in PostgreSQL would lock out the log's readers too.
  const toggle = (verb: string) => [`alter table audit_entries ${verb} trigger audit_no_change`];
  const [unlock, lock] = isPostgres(transaction)
    ? [toggle('disable'), toggle('enable')]
    : [SQLITE_EVENTS.map((event) => `drop trigger audit_no_${event}`), auditTriggers(false)];
  for (const statement of unlock) await sql.raw(statement).execute(transaction);
  const result = await work();
  for (const statement of lock) await sql.raw(statement).execute(transaction);
  return result;
}
