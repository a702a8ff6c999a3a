import { batches } from '../../protocol/batches.js';
import { API_LIMITS } from '../../protocol/limits.js';
import type { Tagged } from '../../protocol/routes/route.js';
import { syncRoutes } from '../../protocol/routes/sync-routes.js';
import type { FileEntry } from '../../protocol/skill-files.js';
import type { SkillVersion } from '../../protocol/skills.js';
import type { Snapshot } from '../../protocol/sync.js';
import type { Transport } from '../api/transport.js';
import { RegistryError } from '../registry-error.js';

/** A snapshot with every version and text file that it names: all that a turn can need. */
export interface Bundle {
  snapshot: Tagged<Snapshot>;
  versions: Map<string, SkillVersion>;
  /** By SHA-256. */
  texts: Map<string, string>;
}

/** The agent as it is now, fetching only what `held` lacks. Gives `held` itself if nothing has changed. */
export async function download(transport: Transport, idOrName: string, held?: Bundle): Promise<Bundle> {
  const reply = await transport.send(syncRoutes.snapshot, { id: idOrName, ifNoneMatch: held?.snapshot.etag });
  if (held && reply.status === 304) return held;
  const snapshot = transport.answer(syncRoutes.snapshot, reply);

  const versions = new Map<string, SkillVersion>();
  const versionIds = snapshot.skills.map((skill) => skill.version_id);
  for (const ids of batches(carryOver(versionIds, held?.versions, versions), API_LIMITS.batchSize)) {
    const { data } = await transport.call(syncRoutes.versions, { body: { ids } });
    for (const version of data) versions.set(version.id, version);
  }

  const texts = new Map<string, string>();
  const sizes = new Map(textFilesOf(versions).map((file) => [file.sha256, file.size]));
  for (const sha256 of batchesBySize(carryOver([...sizes.keys()], held?.texts, texts), sizes)) {
    const { data } = await transport.call(syncRoutes.texts, { body: { sha256 } });
    for (const file of data) texts.set(file.sha256, file.text);
  }

  const bundle = { snapshot, versions, texts };
  if (isWhole(bundle)) return bundle;
  throw new RegistryError('unexpected_response', 'The registry left out part of what its snapshot names.');
}

export function isWhole({ snapshot, versions, texts }: Bundle): boolean {
  return (
    snapshot.skills.every((skill) => versions.has(skill.version_id)) &&
    textFilesOf(versions).every((file) => texts.has(file.sha256))
  );
}

function textFilesOf(versions: Bundle['versions']): FileEntry[] {
  return [...versions.values()].flatMap((version) => version.files.filter((file) => !file.binary));
}

/** Copies the wanted entries that `from` has, and gives the keys that it lacks. */
function carryOver<Value>(
  wanted: string[],
  from: Map<string, Value> | undefined,
  to: Map<string, Value>,
): string[] {
  const missing: string[] = [];
  for (const key of wanted) {
    const value = from?.get(key);
    if (value === undefined) missing.push(key);
    else to.set(key, value);
  }
  return missing;
}

function* batchesBySize(digests: string[], sizes: Map<string, number>): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const sha256 of digests) {
    const size = sizes.get(sha256) ?? 0;
    if (batch.length === API_LIMITS.batchSize || bytes + size > API_LIMITS.batchFileBytes) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(sha256);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
