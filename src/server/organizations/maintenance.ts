// What is done directly on the database, never over HTTP. All of it is safe while the server runs.
import { existsSync } from 'node:fs';
import { SkillcueError } from '../../core/errors.js';
import { keyInput, type Organization } from '../../protocol/access.js';
import { write } from '../audit/change.js';
import { closeDatabase, databasePath, openDatabase } from '../db/database.js';
import { exclusively } from '../db/migrations.js';
import type { Db } from '../db/tables.js';
import { createKey } from '../keys/keys.js';
import { quote, quoteAll, Refusal, validate } from '../refusal.js';
import { type AdminAccess, addOrganization, operator, selectOrganizations } from './organizations.js';

export function listOrganizations(dataDir: string): Promise<Organization[]> {
  return withDatabase(dataDir, (db) => selectOrganizations(db).execute());
}

/** Creates an organization with its first admin key. */
export function createOrganization(dataDir: string, name: string): Promise<AdminAccess> {
  return withDatabase(dataDir, (db) => exclusively(db, (transaction) => addOrganization(transaction, name)));
}

/** Adds an admin key; the others stay valid. `organization`, an id or a name, is needed if there are several. */
export function recoverAdminKey(
  dataDir: string,
  options: { organization?: string; keyName?: string } = {},
): Promise<AdminAccess> {
  return withDatabase(dataDir, async (db) => {
    const input = validate(keyInput, { name: options.keyName ?? 'recovered admin', role: 'admin' }, 'key');
    const organization = choose(await selectOrganizations(db).execute(), options.organization);
    const { key } = await write(db, operator(organization.id), (change) => createKey(change, input));
    return { organization, adminKey: key };
  });
}

function choose(all: Organization[], wanted: string | undefined): Organization {
  const [match, ...others] = all.filter(
    ({ id, name }) => wanted === undefined || [id, name].includes(wanted),
  );
  if (match && others.length === 0) return match;
  const problem =
    wanted === undefined ? 'Name the organization' : `No single organization is ${quote(wanted)}`;
  const known = quoteAll(all.map(({ name }) => name)) || 'none';
  throw new Refusal('organization_not_found', `${problem}. This registry has: ${known}.`);
}

async function withDatabase<Result>(dataDir: string, work: (db: Db) => Promise<Result>): Promise<Result> {
  // A mistyped folder must not become a second, empty registry.
  if (!existsSync(databasePath(dataDir))) {
    throw new SkillcueError(
      'database_not_found',
      `There is no registry database at ${databasePath(dataDir)}.`,
    );
  }
  const db = await openDatabase(dataDir);
  try {
    return await work(db);
  } finally {
    await closeDatabase(db);
  }
}
