import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Reply } from '../../../rules/driver.js';

const argumentsOf = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

function chatCompletion(reply: Reply, id) {
  const message =
    'text' in reply
      ? { role: 'assistant', content: reply.text }
      : {
          role: 'assistant',
          tool_calls: reply.calls.map((call, index) => ({
            index,
            id: call.id,
            type: 'function',
            function: { name: call.name, arguments: argumentsOf(call) },
          })),
        };
  const finish_reason = 'text' in reply ? 'stop' : 'tool_calls';
  return {
    body: { id, choices: [{ index: 0, message, finish_reason }] },
    event: { id, choices: [{ index: 0, delta: message, finish_reason }] },
  };
}

function response(reply: Reply, id) {
  const output =
    'text' in reply
      ? [
          {
            id: `msg_${id}`,
            type: 'message',
            role: 'assistant',
            content: [{ type: 'output_text', text: reply.text }],
          },
        ]
      : reply.calls.map((call) => ({
          id: `fc_${call.id}`,
          type: 'function_call',
          call_id: call.id,
          name: call.name,
          arguments: argumentsOf(call),
        }));
  const body = { id, status: 'completed', output: output.map((item) => ({ ...item, status: 'completed' })) };
  return { body, event: { type: 'response.completed', response: body } };
}

/** Plays the replies on both of OpenAI's APIs, on loopback, and records the request bodies. */
export async function openaiServer(replies: Reply[]) {
  const bodies = [];
  const server = createServer(async (request, outgoing) => {
    const received = await json(request);
    const render = request.url.endsWith('/responses') ? response : chatCompletion;
    const { body, event } = render(replies[bodies.length], `resp_${bodies.push(received)}`);
    outgoing.setHeader('content-type', received.stream ? 'text/event-stream' : 'application/json');
    outgoing.end(received.stream ? `data: ${JSON.stringify(event)}\n\n` : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { bodies, baseURL: `http://127.0.0.1:${server.address().port}/v1` };
}
