import type { ModelRequest, Reply } from '../../rules/driver.js';
import { serve } from '../http.js';
import { anthropicMessages } from './anthropic-messages.js';
import { chatCompletions } from './chat-completions.js';
import { responses } from './responses.js';

const WIRES = {
  '/v1/chat/completions': chatCompletions,
  '/v1/responses': responses,
  '/v1/messages': anthropicMessages,
};

/** A scripted model behind OpenAI's two APIs and Anthropic's. It lasts until the test ends. */
export async function startModelServer() {
  const script: (Reply | { status: number })[] = [];
  const bodies = [];
  const headers = [];
  const requests: ModelRequest[] = [];

  const url = await serve((request, response, text) => {
    const wire = WIRES[request.url];
    const body = JSON.parse(text);
    bodies.push(body);
    headers.push(request.headers);
    requests.push(wire.read(body));

    const reply = script.shift();
    const refusal = wire.refusal?.(body) ?? (reply ? undefined : 'the script has no reply left');
    if (refusal || 'status' in reply) {
      const error = { type: 'invalid_request_error', message: refusal ?? 'a scripted failure' };
      response.writeHead(refusal ? 400 : reply.status, {
        'content-type': 'application/json',
        'retry-after-ms': '1',
      });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const id = `reply_${bodies.length}`;
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
    if (!body.stream) return response.end(JSON.stringify(wire.json(reply, id)));
    for (const event of wire.events(reply, id)) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });

  return { baseURL: `${url}/v1`, script, bodies, headers, requests };
}
