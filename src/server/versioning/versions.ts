import { randomUUID } from 'node:crypto';
import { digest } from '../../protocol/digest.js';
import type { VersionHead } from '../../protocol/versions.js';
import type { Change } from '../audit/change.js';
import type { Resource, VersionRow } from '../db/tables.js';
import { type Scope, seesDrafts } from '../scope.js';
import { updateResource } from './resources.js';

/** What a version holds. Build it with keys in a fixed order: equal content must give an equal digest. */
export interface Content {
  name: string;
  summary?: object;
  body: object;
}

export function digestOf({ name, summary = {}, body }: Content): string {
  return digest(JSON.stringify([name, summary, body]));
}

/** The versions that the caller may see: all of them, or those that have been active. */
export function selectVersions(scope: Scope, resource: Resource) {
  const all = scope.db.selectFrom('versions').selectAll().where('resource_id', '=', resource.id);
  return seesDrafts(scope) ? all : all.where('activated_revision', '>', 0);
}

export function loadVersion({ db }: Scope, id: string | null): Promise<VersionRow> {
  return db.selectFrom('versions').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}

export async function activeVersion(scope: Scope, resource: Resource): Promise<VersionRow | undefined> {
  return resource.active_version_id ? loadVersion(scope, resource.active_version_id) : undefined;
}

/** Makes `content` the latest version, unless it already is. */
export async function saveVersion(
  change: Change,
  resource: Resource,
  content: Content,
  note: string | null = null,
): Promise<Resource> {
  const latest = resource.latest_version_id
    ? await loadVersion(change, resource.latest_version_id)
    : undefined;
  const version = {
    id: randomUUID(),
    resource_id: resource.id,
    number: (latest?.number ?? 0) + 1,
    name: content.name,
    digest: digestOf(content),
    note,
    created_by: change.caller.name,
    created_at: change.now,
    activated_revision: 0,
    rolled_back_revision: 0,
    summary: JSON.stringify(content.summary ?? {}),
    body: JSON.stringify(content.body),
  };
  if (version.digest === latest?.digest) return resource;
  await change.db.insertInto('versions').values(version).execute();
  const saved = await updateResource(change, resource, { name: version.name, latest_version_id: version.id });
  await change.record(`${resource.kind}.save`, saved, { version_id: version.id, number: version.number });
  return saved;
}

/** The version without its long text. `View` is the wire type for the version's kind. */
export function viewSummary<View extends VersionHead>(row: VersionRow): View {
  const { id, number, name, note, created_by, created_at } = row;
  return { id, number, name, ...JSON.parse(row.summary), note, created_by, created_at };
}

export function viewVersion<View extends VersionHead>(row: VersionRow): View {
  return { ...viewSummary<View>(row), ...JSON.parse(row.body) };
}

/** A skill or a prompt block, as the API shows it. */
export async function viewRecord<View>(scope: Scope, resource: Resource, view: (row: VersionRow) => View) {
  const { id, name, created_at, updated_at } = resource;
  const dirty = resource.latest_version_id !== resource.active_version_id;
  const latest = view(await loadVersion(scope, resource.latest_version_id));
  const activeRow = dirty ? await activeVersion(scope, resource) : undefined;
  const active = dirty ? (activeRow ? view(activeRow) : null) : latest;
  return { id, name, latest, active, dirty, created_at, updated_at };
}
