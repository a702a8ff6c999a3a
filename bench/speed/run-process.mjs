import { fork } from 'node:child_process';
import { once } from 'node:events';

const ENV = {
  NODE_ENV: 'production',
  DO_NOT_TRACK: '1',
  MASTRA_TELEMETRY_DISABLED: '1',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
};

/** Gathers the figures of one job. `stopped` says why some are missing: 'time limit' or 'failed'. */
export async function runProcess(job, limitSeconds) {
  // Nothing is inherited, so no key or tracing setting of the user's reaches a peer.
  const child = fork(new URL('measure.mjs', import.meta.url), {
    env: ENV,
    execArgv: ['--expose-gc', ...process.execArgv],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const figures = {};
  child.on('message', (message) => Object.assign(figures, message));
  child.send(job);
  const timer = setTimeout(() => child.kill('SIGKILL'), limitSeconds * 1000);
  const [code] = await once(child, 'close');
  clearTimeout(timer);
  if (code !== 0) figures.stopped = child.killed ? 'time limit' : 'failed';
  return figures;
}
