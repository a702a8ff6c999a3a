import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Returns true once it has dealt with the request itself. */
type Intercept = (request: IncomingMessage, response: ServerResponse) => unknown;

/** Stands between a client and a test's registry, records what passes, and can misbehave. */
export async function startProxy(target: string) {
  let held: (() => void)[] | undefined;
  const proxy = {
    url: '',
    target,
    /** Bytes of the answers' bodies. */
    received: 0,
    /** Server-sent events that were passed on. */
    events: 0,
    /** Gives what to pass on for a piece of an answer. */
    rewrite: (chunk: string, _path: string) => chunk,
    /** From now on streams stay open, but deliver nothing by themselves. */
    holdEvents() {
      const queue: (() => void)[] = [];
      held = queue;
      return { count: () => queue.length, passOne: () => queue.shift()?.() };
    },
    /** Breaks every open connection. */
    cut: () => server.closeAllConnections(),
    seen: [] as { path: string; body: string }[],
    intercept: (() => false) as Intercept,
  };
  const server = createServer(async (incoming, response) => {
    const { method, headers, url: path = '' } = incoming;
    const body = await text(incoming);
    proxy.seen.push({ path, body });
    if (await proxy.intercept(incoming, response)) return;
    const onward = request(proxy.target + path, { method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode as number, answer.headers);
      answer.setEncoding('latin1').on('data', (chunk: string) => {
        const passed = proxy.rewrite(chunk, path);
        const pass = () => {
          proxy.received += passed.length;
          proxy.events += passed.match(/^event:/gm)?.length ?? 0;
          response.write(passed, 'latin1');
        };
        if (held && path.includes('/events')) held.push(pass);
        else pass();
      });
      answer.on('end', () => response.end()).on('error', () => response.destroy());
    });
    onward.on('error', () => response.destroy()).end(body);
    response.on('close', () => onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return proxy;
}
