import { argsText, type Wire } from './wire.js';

const textOf = (content) =>
  typeof content === 'string' ? [content] : (content ?? []).map((part) => part.text);
const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

function choice(reply) {
  if ('text' in reply) return { message: { role: 'assistant', content: reply.text }, finish_reason: 'stop' };
  const tool_calls = reply.calls.map((call, index) => ({
    index,
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: argsText(call) },
  }));
  return { message: { role: 'assistant', tool_calls }, finish_reason: 'tool_calls' };
}

export const chatCompletions: Wire = {
  read({ messages, tools = [] }) {
    const isSystem = ({ role }) => role === 'system' || role === 'developer';
    return {
      instructions: messages
        .filter(isSystem)
        .flatMap(({ content }) => textOf(content))
        .join('\n'),
      tools: tools.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        parameters,
      })),
      texts: messages.filter((message) => !isSystem(message)).flatMap(({ content }) => textOf(content)),
      results: Object.fromEntries(
        messages
          .filter(({ role }) => role === 'tool')
          .map((message) => [message.tool_call_id, message.content]),
      ),
    };
  },
  json: (reply, id) => ({
    id,
    created: 1,
    model: 'scripted',
    choices: [{ index: 0, ...choice(reply) }],
    usage,
  }),
  events(reply, id) {
    const { message, finish_reason } = choice(reply);
    return [
      { id, choices: [{ index: 0, delta: message }] },
      { id, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
  },
};
