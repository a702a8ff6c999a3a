import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type ClientOptions, createClient, type Role } from '../../src/client/index.js';
import { type ServerOptions, startServer } from '../../src/server/index.js';

export type TestRegistry = Awaited<ReturnType<typeof startRegistry>>;

/** A real registry on a free loopback port, in a temporary folder. `close()` ends its clients and removes it. */
export async function startRegistry(options: Partial<ServerOptions> = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'skillcue-registry-'));
  const dataDir = join(dir, 'data');
  const start = (port: number) => startServer({ dataDir, logLevel: 'silent', ...options, port });
  let server = await start(0);
  const { url } = server;
  const adminKey = server.adminKey as string;
  const clients: { close(): Promise<void> }[] = [];

  /** With the admin key, unless another is given. */
  function client(overrides: Partial<ClientOptions> = {}) {
    const made = createClient({ url, apiKey: adminKey, onError() {}, ...overrides });
    clients.push(made);
    return made;
  }
  async function stop() {
    await server.close();
    // A whole turn of the event loop, in which this process's clients see their sockets close.
    await setImmediate();
    await setImmediate();
  }
  const admin = client();
  const key = async (role: Role, name: string = role) => (await admin.keys.create({ name, role })).key;

  return {
    url,
    /** For a test's own files, such as a cache. */
    dir,
    dataDir,
    adminKey,
    admin,
    client,
    /** The secret of a new key. */
    key,
    /** A client with a new key. */
    as: async (role: Role, name?: string) => client({ apiKey: await key(role, name) }),
    /** An outage, until `restart()`. */
    stop,
    /** On the same port. `dataDir` swaps the database, as a restore from a backup would. */
    async restart(swap: { dataDir?: string } = {}) {
      await stop();
      Object.assign(options, swap);
      server = await start(Number(new URL(url).port));
    },
    async close() {
      await Promise.all(clients.map((made) => made.close()));
      await server.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
