export interface OperationsTables {
  /** Keys that were revoked when a restore replaced them, so that no later restore revives them either. */
  revoked_secrets: { secret_digest: string; revoked_at: string };
}

export const operationsSchema = (): string[] => [
  'create table revoked_secrets (secret_digest text primary key, revoked_at text not null)',
];
