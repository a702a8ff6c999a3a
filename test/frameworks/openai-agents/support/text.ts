import { Agent } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import type { ModelRequest, Reply } from '../../../rules/driver.js';

export const call = (name, args: object | string = {}, callId = name) => functionCall(name, args, { callId });
export const load = (name = 'refunds') => [call('skill', { name }, `load_${name}`)];
export const refund = (callId = 'refund') => [call('process_refund', { amount: 20 }, callId)];
export const say = (text = 'Done.') => [assistantMessage(text)];

export const outputOf = (reply: Reply) =>
  'text' in reply ? say(reply.text) : reply.calls.map(({ name, args, id }) => call(name, args, id));

const textOf = (content) =>
  typeof content === 'string'
    ? content
    : [content]
        .flat()
        .map((part) => part.text)
        .join('');

/** What the scripted model recorded of one request. */
export function seenIn({ request }): ModelRequest {
  const results = request.input.filter(({ type }) => type === 'function_call_result');
  return {
    instructions: request.systemInstructions,
    tools: request.tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    texts: request.input.flatMap(({ content, output }) =>
      (content ?? output) ? textOf(content ?? output) : [],
    ),
    results: Object.fromEntries(results.map(({ callId, output }) => [callId, textOf(output)])),
  };
}

/** One of the framework's agents on a scripted model, and the requests that the model got. */
export function scripted(script, config = {}) {
  const model = new ScriptedModel(script);
  const assistant = new Agent({ name: 'Support', model, ...config });
  return { model, assistant, seen: () => model.calls.map(seenIn) };
}
