// Plain JavaScript, so that benchmarks can use it too.
import { execFile, spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65_534;

/** The folder that holds PostgreSQL's programs, if this machine has them. */
export const postgresBin = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, 'bin')),
].find((dir) => ['initdb', 'postgres', 'pg_basebackup'].every((program) => existsSync(join(dir, program))));

/** Passes on the signal named on its input. If the input ends first, the tests have died: it cleans up. */
const SUPERVISOR = `trap '' INT TERM HUP; exec 3<&0
"$@" & server=$!
(read signal <&3 || { kill -QUIT $server; sleep 1; rm -rf "$PWD"; exit; }; kill -$signal $server) >/dev/null 2>&1 &
wait $server`;

// A language's collation, as in production, so that a query which counts on byte order fails here.
const INITDB =
  'initdb -U skillcue --pwfile password -A scram-sha-256 -E UTF8 --locale-provider icu --icu-locale en';

/**
 * A throwaway PostgreSQL on loopback, with a password. `durable` leaves `fsync` on, as benchmarks need.
 * Given the URL of another as `standbyOf`, it follows that one by streaming replication.
 */
export async function startPostgres({ durable = false, standbyOf = '' } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'skillcue-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const password = standbyOf ? new URL(standbyOf).password : randomBytes(16).toString('hex');
  writeFileSync(join(dir, 'password'), password, { mode: 0o644 });
  const [program, ...args] = (
    standbyOf ? `pg_basebackup -d ${standbyOf} --write-recovery-conf --checkpoint fast` : INITDB
  ).split(' ');
  await promisify(execFile)(join(postgresBin, program), [...args, '-D', 'data', '--no-sync'], options);

  let port;
  let server;
  async function start() {
    const settings = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      `fsync=${durable}`,
    ];
    const command = [join(postgresBin, 'postgres'), '-D', 'data', ...settings.flatMap((one) => ['-c', one])];
    const child = spawn('sh', ['-c', SUPERVISOR, 'sh', ...command], {
      ...options,
      detached: true,
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    child.stdin.on('error', () => {});
    server = { child, exited: once(child, 'exit') };
    await new Promise((resolve, reject) => {
      let log = '';
      child.stderr.on('data', (text) => {
        log = (log + text).slice(-10_000);
        if (log.includes('ready to accept')) resolve();
      });
      child.stderr.on('end', () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
    });
  }
  /** With `crash`, there is no checkpoint, and the next start recovers from the log. */
  async function stop({ crash = false } = {}) {
    server.child.stdin.end(crash ? 'QUIT\n' : 'INT\n');
    await server.exited;
  }

  for (let attempt = 1; ; attempt++) {
    // Below the range that the system hands out, so that the port is still free at a restart.
    port = randomInt(15_000, 32_000);
    try {
      await start();
      break;
    } catch (error) {
      if (attempt === 5) throw error;
    }
  }
  const url = `postgres://skillcue:${password}@127.0.0.1:${port}/postgres`;
  return {
    url,
    /** The URL of a new, empty database. */
    createDatabase: () => createDatabase(url),
    stop,
    /** After `stop()`, on the same port. */
    start,
    /** Once its primary has stopped, a standby is promoted and answers at the primary's address. */
    async takeOver() {
      await query(url, 'select pg_promote()');
      await stop();
      port = new URL(standbyOf).port;
      await start();
    },
    async close() {
      await stop({ crash: true });
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** A new database on the server of `url`: empty, or a copy of one that nobody is connected to. */
export async function createDatabase(url, copyOf) {
  const name = `test_${randomBytes(8).toString('hex')}`;
  await query(url, `create database ${name} template ${copyOf ? nameOf(copyOf) : 'template0'}`);
  return new URL(name, url).href;
}

export function dropDatabase(url, databaseUrl) {
  return query(url, `drop database ${nameOf(databaseUrl)} with (force)`);
}

const nameOf = (url) => new URL(url).pathname.slice(1);

export async function query(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}
