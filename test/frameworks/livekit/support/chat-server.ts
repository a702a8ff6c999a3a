import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { LLM, TTS } from '@livekit/agents-plugin-openai';
import { onTestFinished } from 'vitest';
import { argumentText, fromChatRequest, Script } from './script.js';

/** LiveKit's real OpenAI plugin, on scripted Chat Completions and speech endpoints. */
export async function startChatServer() {
  const script = new Script();
  const bodies = [];
  const spoken = [];
  const server = createServer(async (request, response) => {
    // The plugin warms its connection with a GET.
    if (request.method !== 'POST') return response.end('{}');
    const body = await json(request);
    if (request.url.endsWith('/audio/speech')) {
      spoken.push(body.input);
      return response.end(Buffer.alloc(9600));
    }
    bodies.push(body);
    const tools = body.tools.map((declared) => declared.function);
    const reply = script.answer(fromChatRequest(body.messages, tools));
    const deltas = reply.calls?.map((call, index) => ({
      tool_calls: [
        {
          index,
          id: call.id,
          type: 'function',
          function: { name: call.name, arguments: argumentText(call) },
        },
      ],
    })) ?? [{ content: reply.text }];
    const last = { delta: {}, finish_reason: reply.calls ? 'tool_calls' : 'stop' };
    response.setHeader('content-type', 'text/event-stream');
    for (const choice of [...deltas.map((delta) => ({ delta })), last]) {
      response.write(`data: ${JSON.stringify({ id: 'chunk', choices: [{ index: 0, ...choice }] })}\n\n`);
    }
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  const access = { baseURL, apiKey: 'test' };
  return { script, bodies, spoken, llm: new LLM(access), tts: new TTS(access) };
}
