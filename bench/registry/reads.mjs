import { connect } from 'node:net';
import { near, percentile, startProgram } from './cluster.mjs';

const CONNECTIONS = 100;
const ROUNDS = 5;

/** A worker's "has anything changed?" against a Hono route that answers 304 and does nothing else. */
export async function* measureReads({ replicas, admin, agent, workerKey }, { seconds }) {
  const bare = await startProgram([near('./bare-hono.mjs')]);
  const { cursor } = await admin.sync.snapshot(agent.id);
  const headers = `authorization: Bearer ${workerKey}\r\nif-none-match: "${cursor}"`;
  const targets = [
    { server: bare, path: '/', rounds: [] },
    { server: replicas[1], path: `/v1/agents/${agent.id}/changes?since=${cursor}`, rounds: [] },
  ];
  // In turns, so that both meet the same machine. The first round only warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { server, path, rounds } of targets) {
      const cpuBefore = server.cpuMs();
      const answers = await load(server.url, path, headers, seconds);
      const cpuMicros = ((server.cpuMs() - cpuBefore) * 1000) / answers;
      if (round > 0) rounds.push({ perSecond: answers / seconds, cpuMicros });
    }
  }
  await bare.stop();

  const [hono, registry] = targets.map(({ rounds }) => ({
    perSecond: percentile(
      rounds.map((round) => round.perSecond),
      0.5,
    ),
    cpuMicros: percentile(
      rounds.map((round) => round.cpuMicros),
      0.5,
    ),
  }));
  const show = ({ perSecond, cpuMicros }) =>
    `${Math.round(perSecond)} a second, ${Math.round(cpuMicros)} µs of CPU each`;
  yield* Object.entries({
    'bare Hono route': show(hono),
    'authenticated "nothing changed"': show(registry),
    'share of its throughput': (registry.perSecond / hono.perSecond).toFixed(2),
  });
}

/** Raw sockets, one request at a time on each: an HTTP client would be slower than the servers. */
async function load(url, path, headers, seconds) {
  const { hostname, port, host } = new URL(url);
  const request = Buffer.from(`GET ${path} HTTP/1.1\r\nhost: ${host}\r\n${headers}\r\n\r\n`);
  const deadline = performance.now() + seconds * 1000;
  let answers = 0;
  const run = (resolve, reject) => {
    const socket = connect({ host: hostname, port, noDelay: true }, () => socket.write(request));
    let answer = '';
    socket.on('error', reject).on('close', resolve);
    socket.on('data', (chunk) => {
      answer += chunk.toString('latin1');
      if (!answer.includes('\r\n\r\n')) return;
      if (!answer.startsWith('HTTP/1.1 304')) return socket.destroy(new Error(`Not a 304: ${answer}`));
      if (performance.now() > deadline) return socket.end();
      answers++;
      answer = '';
      socket.write(request);
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(run)));
  return answers;
}
