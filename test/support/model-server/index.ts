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

/** A streamed reply can stop short of its last event: until a promise settles, or for good. */
type Mishap = { until?: Promise<unknown>; cutOff?: 'reset' | 'end' };

/** A scripted model behind OpenAI's two APIs and Anthropic's. It lasts until the test ends. */
export async function startModelServer() {
  const script: ((Reply & Mishap) | { status: number; message?: string })[] = [];
  const bodies = [];
  const headers = [];
  const requests: ModelRequest[] = [];

  const url = await serve(async (request, response, text) => {
    const wire = WIRES[request.url];
    const body = JSON.parse(text);
    bodies.push(body);
    headers.push(request.headers);
    requests.push(wire.read(body));

    const reply = script.shift();
    const refusal = wire.refusal?.(body) ?? (reply ? undefined : 'the script has no reply left');
    if (refusal || 'status' in reply) {
      const error = {
        type: 'invalid_request_error',
        message: refusal ?? reply.message ?? 'a scripted failure',
      };
      response.writeHead(refusal ? 400 : reply.status, {
        'content-type': 'application/json',
        'retry-after-ms': '1',
      });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const id = `reply_${bodies.length}`;
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
    if (!body.stream) return response.end(JSON.stringify(wire.json(reply, id)));
    const events = wire.events(reply, id).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    for (const event of events.slice(0, -1)) response.write(event);
    await reply.until;
    if (reply.cutOff === 'reset') response.destroy();
    else response.end(reply.cutOff ? undefined : events.at(-1));
  });

  return { baseURL: `${url}/v1`, script, bodies, headers, requests };
}
