import type { Kysely } from 'kysely';
import type { Role } from '../../protocol/roles.js';

export type Kind = 'skill' | 'prompt_block' | 'agent';

/** A skill, a prompt block or an agent: the three share one history mechanism. */
export interface Resource {
  id: string;
  organization_id: string;
  kind: Kind;
  /** The latest version's name. */
  name: string;
  active_name: string | null;
  latest_version_id: string | null;
  active_version_id: string | null;
  /** JSON. Skills only. */
  granted_tools: string;
  etag: string;
  created_revision: number;
  created_at: string;
  updated_at: string;
  deleted_at: string | null;
  deleted_by: string | null;
}

/** Only the marks of activation and rollback ever change. Revisions order them; 0 is never. */
export interface VersionRow {
  id: string;
  resource_id: string;
  number: number;
  name: string;
  /** Of the name and all the content. */
  digest: string;
  note: string | null;
  created_by: string;
  created_at: string;
  activated_revision: number;
  rolled_back_revision: number;
  rolled_back_by: string | null;
  rolled_back_at: string | null;
  /** JSON: the short fields, which lists show. */
  summary: string;
  /** JSON: the other fields. */
  body: string;
}

export interface Tables {
  schema_version: { version: number };
  organizations: { id: string; name: string; revision: number; stamp: string; created_at: string };
  api_keys: {
    id: string;
    organization_id: string;
    name: string;
    role: Role;
    secret_digest: string;
    created_revision: number;
    created_by: string;
    created_at: string;
    revoked_at: string | null;
  };
  audit_entries: {
    organization_id: string;
    revision: number;
    action: string;
    target_id: string;
    target_name: string;
    actor: string;
    key_id: string | null;
    /** JSON. */
    details: string;
    created_at: string;
  };
  resources: Resource;
  versions: VersionRow;
  files: {
    organization_id: string;
    sha256: string;
    size: number;
    is_binary: number;
    /** 1 once a version that holds it has been active. */
    published: number;
    content: Uint8Array;
  };
  /** The last import under each name. */
  skill_imports: {
    organization_id: string;
    name: string;
    skill_id: string;
    digest: string;
    revision: number;
  };
  /** `draft` is JSON. */
  agent_drafts: { agent_id: string; draft: string };
  /** An index of the skills and blocks that each live agent's draft and active version name. */
  agent_references: { agent_id: string; stage: 'draft' | 'active'; resource_id: string };
  /** Skills and blocks that a rollback took off an agent, and that have not been published on it since. */
  rolled_back_references: {
    agent_id: string;
    resource_id: string;
    rolled_back_by: string;
    rolled_back_at: string;
  };
}

export type Db = Kysely<Tables>;

/** Keeps a statement far below any database's limit on variables. */
export const ROWS_PER_STATEMENT = 500;
