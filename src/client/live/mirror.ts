import type { SkillcueError } from '../../core/errors.js';
import { syncRoutes } from '../../protocol/routes/sync-routes.js';
import type { Transport } from '../api/transport.js';
import { RegistryError } from '../registry-error.js';
import type { DiskCache } from './disk-cache.js';
import { type Bundle, download } from './download.js';

/** With a cached snapshot in hand, a silent registry holds up a start for no longer than this. */
const CACHED_START_TIMEOUT_MS = 3000;

/**
 * Only the registry's positive word ends an agent. A key or an agent that it does not know may mean an old
 * backup or an empty volume, and a bare 401 or 404 may be a proxy's.
 */
export function isFinal(error: SkillcueError): boolean {
  return error.code === 'agent_deleted' || error.code === 'key_revoked';
}

/** One agent's bundle, in memory and on disk. Run one method at a time. */
export class Mirror {
  /** The organization's stamp from just before the last download. Unset while that is in doubt. */
  stamp: string | undefined;
  syncedAt = new Date(0);
  bundle: Bundle | undefined;
  #onDisk: Bundle | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly cache: DiskCache | undefined,
    private readonly idOrName: string,
  ) {}

  /** Loads the first bundle. If it had to come from the cache, gives the reason. */
  async open(): Promise<SkillcueError | undefined> {
    const cached = await this.cache?.read(this.idOrName);
    if (cached) [this.bundle, this.#onDisk, this.syncedAt] = [cached.bundle, cached.bundle, cached.syncedAt];
    try {
      await this.#pull(this.idOrName, cached && Math.min(CACHED_START_TIMEOUT_MS, this.transport.timeoutMs));
      return undefined;
    } catch (error) {
      if (!(error instanceof RegistryError)) throw error;
      if (isFinal(error)) await this.erase(error);
      else if (cached) return error;
      throw error;
    }
  }

  /** By id, so that a new agent with a deleted one's name never takes its place. */
  pull(): Promise<void> {
    return this.#pull(this.bundle?.snapshot.agent_id ?? this.idOrName);
  }

  async persist(): Promise<void> {
    const { cache, bundle, idOrName } = this;
    if (!cache || !bundle) return;
    if (bundle === this.#onDisk && (await cache.touch(idOrName, this.syncedAt))) return;
    if (await cache.write(idOrName, bundle)) this.#onDisk = bundle;
  }

  async erase(reason: SkillcueError): Promise<void> {
    if (reason.code === 'key_revoked') return this.cache?.erase();
    const { agent_id = this.idOrName, name = this.idOrName } = this.bundle?.snapshot ?? {};
    for (const alias of new Set([agent_id, name])) await this.cache?.erase(alias);
  }

  async #pull(idOrName: string, timeoutMs?: number): Promise<void> {
    this.stamp = undefined;
    const asOf = new Date();
    const { stamp } = await this.transport.call(syncRoutes.revision, { timeoutMs });
    this.bundle = await download(this.transport, idOrName, this.bundle);
    this.stamp = stamp;
    this.syncedAt = asOf;
  }
}
