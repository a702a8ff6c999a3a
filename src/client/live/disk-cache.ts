import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { SkillcueError } from '../../core/errors.js';
import { digest } from '../../protocol/digest.js';
import { skillVersionSchema } from '../../protocol/skills.js';
import { fileTextSchema, snapshotSchema } from '../../protocol/sync.js';
import { type Bundle, isWhole } from './download.js';

const FORMAT = 1;
const headSchema = z.object({
  format: z.literal(FORMAT),
  snapshot: snapshotSchema.extend({ etag: z.string() }),
});
const entrySchema = z.union([z.object({ version: skillVersionSchema }), z.object({ file: fileTextSchema })]);

export interface Cached {
  bundle: Bundle;
  /** When the registry last confirmed it. */
  syncedAt: Date;
}

/**
 * The last bundle of each agent, as JSON lines: a large library would not fit in one string. The folder's name
 * comes from the URL and the key, so no other pair finds it. Failures are reported, never thrown.
 */
export class DiskCache {
  readonly #folder: string;
  readonly #report: (error: SkillcueError) => void;

  constructor(cacheDir: string, url: string, apiKey: string, report: (error: SkillcueError) => void) {
    this.#folder = resolve(cacheDir, digest(JSON.stringify([url, apiKey])));
    this.#report = report;
  }

  async read(idOrName: string): Promise<Cached | undefined> {
    const path = this.#pathOf(idOrName);
    try {
      const { mtime } = await stat(path);
      return { bundle: await readBundle(path), syncedAt: mtime };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') this.#fail('read', path, error);
      return undefined;
    }
  }

  /** Whole or not at all: a crash leaves the earlier file in place. Gives whether it was written. */
  async write(idOrName: string, bundle: Bundle): Promise<boolean> {
    const path = this.#pathOf(idOrName);
    const temporary = `${path}.${randomUUID()}.tmp`;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await pipeline(linesOf(bundle), createWriteStream(temporary, { mode: 0o600, flush: true }));
      await rename(temporary, path);
      return true;
    } catch (error) {
      this.#fail('write', path, error);
      await rm(temporary, { force: true }).catch(() => undefined);
      return false;
    }
  }

  /** Marks the file as current, through its modification time. Gives whether it is still there. */
  touch(idOrName: string, now: Date): Promise<boolean> {
    return utimes(this.#pathOf(idOrName), now, now).then(
      () => true,
      () => false,
    );
  }

  /** Erases one agent's file or, with no argument, all that this key has cached. */
  async erase(idOrName?: string): Promise<void> {
    const path = idOrName === undefined ? this.#folder : this.#pathOf(idOrName);
    await rm(path, { recursive: true, force: true, maxRetries: 3 }).catch((error) =>
      this.#fail('erase', path, error),
    );
  }

  #pathOf(idOrName: string): string {
    return join(this.#folder, `${digest(idOrName)}.jsonl`);
  }

  #fail(verb: string, path: string, cause: unknown): void {
    const reason =
      cause instanceof z.ZodError
        ? 'it is not in a format that this release knows'
        : (cause as Error).message;
    this.#report(
      new SkillcueError('cache_failed', `Cannot ${verb} the cache at ${path}: ${reason}`, { cause }),
    );
  }
}

function* linesOf({ snapshot, versions, texts }: Bundle): Generator<string> {
  yield lineOf({ format: FORMAT, snapshot });
  for (const version of versions.values()) yield lineOf({ version });
  for (const [sha256, text] of texts) yield lineOf({ file: { sha256, text } });
}

/** JSON leaves U+2028 and U+2029 bare, and newer releases of Node's readline break lines at them. */
function lineOf(entry: object): string {
  return `${JSON.stringify(entry).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

async function readBundle(path: string): Promise<Bundle> {
  const input = createReadStream(path);
  let bundle: Bundle | undefined;
  try {
    for await (const line of createInterface({ input })) {
      if (!bundle) {
        bundle = {
          snapshot: headSchema.parse(JSON.parse(line)).snapshot,
          versions: new Map(),
          texts: new Map(),
        };
        continue;
      }
      const entry = entrySchema.parse(JSON.parse(line));
      if ('version' in entry) bundle.versions.set(entry.version.id, entry.version);
      else bundle.texts.set(entry.file.sha256, entry.file.text);
    }
  } finally {
    input.destroy();
  }
  if (!bundle || !isWhole(bundle)) throw new Error('it is incomplete');
  return bundle;
}
