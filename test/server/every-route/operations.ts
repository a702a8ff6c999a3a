import type { Client } from '../../../src/client/index.js';

/** A request, in terms of the OpenAPI document. A buffer is sent as it is, and any other body as JSON. */
export interface Input {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  headers?: Record<string, string>;
  body?: unknown;
}

/** The registry's own OpenAPI document, with its operations by lines such as `GET /v1/skills/{id}`. */
export async function readDocument(client: Client) {
  const { paths, components } = await client.openapi();
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  return { operations: Object.fromEntries(operations), components };
}

const encode = (value: unknown) => encodeURIComponent(String(value).toWellFormed());

export async function send(url: string, key: string | undefined, line: string, input: Input) {
  const [method, pattern] = line.split(' ');
  const path = pattern.replace(/\{(\w+)\}/g, (_, name) => encode(input.params[name]));
  const query = Object.entries(input.query ?? {}).map(([name, value]) => `${name}=${encode(value)}`);
  const response = await fetch(url + path + (query.length > 0 ? `?${query.join('&')}` : ''), {
    method,
    headers: { ...(key && { authorization: `Bearer ${key}` }), ...input.headers },
    body: Buffer.isBuffer(input.body) ? input.body : JSON.stringify(input.body),
  });
  const { status, headers } = response;
  const type = headers.get('content-type') ?? '';
  const isEndless = method === 'GET' && type.startsWith('text/event-stream');
  const text = isEndless ? await firstEvent(response) : await response.text();
  return { status, headers, type, text, json: text && type.includes('json') ? JSON.parse(text) : undefined };
}

async function firstEvent(response: Response) {
  let text = '';
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    text += piece;
    if (/^data: .*\n\n/m.test(text)) break;
  }
  return text;
}
