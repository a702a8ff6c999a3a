import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Returns true once it has dealt with the request itself. */
type Intercept = (request: IncomingMessage, response: ServerResponse) => unknown;

/** Stands between a client and a test's registry, records what passes, and can misbehave. */
export async function startProxy(target: string) {
  const proxy = {
    url: '',
    seen: [] as { path: string; body: string }[],
    intercept: (() => false) as Intercept,
  };
  const server = createServer(async (incoming, response) => {
    const { method, headers, url: path = '' } = incoming;
    const body = await text(incoming);
    proxy.seen.push({ path, body });
    if (await proxy.intercept(incoming, response)) return;
    request(target + path, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode as number, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return proxy;
}
