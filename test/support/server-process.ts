import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { ServerOptions } from '../../src/server/index.js';

const PROGRAM = `import { startServer } from 'skillcue/server';
const server = await startServer(JSON.parse(process.env.OPTIONS));
process.on('SIGTERM', () => server.close().then(() => process.exit()));
process.stdin.on('end', () => process.exit(1)).resume();
console.log(server.url);`;

/** A registry in a process of its own, from the built package. It dies with the tests at the latest. */
export async function spawnServer(options: ServerOptions) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', PROGRAM], {
    cwd: new URL('../..', import.meta.url),
    env: { OPTIONS: JSON.stringify({ port: 0, logLevel: 'silent', ...options }) },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const { value: url } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
  if (!url) throw new Error('The registry did not start.');
  return {
    url: url as string,
    port: Number(new URL(url).port),
    child,
    /** `kill -9`, unless another signal is given. Resolves once the process is gone. */
    async kill(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      await exited;
    },
  };
}
