import type { Change } from '../audit/change.js';
import type { Db, Tables } from '../db/tables.js';

type Revocation = Tables['revoked_secrets'];

/** Every key that this database knows as revoked, those that earlier restores took away included. */
export function readRevocations(db: Db): Promise<Revocation[]> {
  return db
    .selectFrom('api_keys')
    .select(['secret_digest', 'revoked_at'])
    .where('revoked_at', 'is not', null)
    .$castTo<Revocation>()
    .unionAll(db.selectFrom('revoked_secrets').select(['secret_digest', 'revoked_at']))
    .execute();
}

export async function rememberRevocations(db: Db, revocations: readonly Revocation[]): Promise<void> {
  for (const revocation of revocations) {
    await db
      .insertInto('revoked_secrets')
      .values(revocation)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** Revokes the organization's keys that the backup would have revived, and gives their names. */
export async function revokeAgain({ db, caller, record }: Change): Promise<string[]> {
  const keys = await db
    .selectFrom('api_keys')
    .innerJoin('revoked_secrets', 'revoked_secrets.secret_digest', 'api_keys.secret_digest')
    .select(['id', 'name', 'revoked_secrets.revoked_at'])
    .where('organization_id', '=', caller.organizationId)
    .where('api_keys.revoked_at', 'is', null)
    .orderBy('created_revision')
    .execute();
  for (const key of keys) {
    await db.updateTable('api_keys').set({ revoked_at: key.revoked_at }).where('id', '=', key.id).execute();
    await record('key.revoke', key, { note: 'It was revoked after the restored backup was made.' });
  }
  return keys.map(({ name }) => name);
}
