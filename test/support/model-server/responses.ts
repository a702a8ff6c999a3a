import { argsText, type Wire } from './wire.js';

function textOf({ content, output }) {
  if (output !== undefined) return [output];
  return typeof content === 'string' ? [content] : (content ?? []).map((part) => part.text);
}

function response(reply, id) {
  const output =
    'text' in reply
      ? [
          {
            type: 'message',
            id: `msg_${id}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: reply.text, annotations: [] }],
          },
        ]
      : reply.calls.map((call) => ({
          type: 'function_call',
          id: `fc_${call.id}`,
          call_id: call.id,
          name: call.name,
          arguments: argsText(call),
          status: 'completed',
        }));
  return { id, created_at: 1, model: 'scripted', output, usage: { input_tokens: 1, output_tokens: 1 } };
}

export const responses: Wire = {
  read({ input, tools = [] }) {
    const isSystem = ({ role }) => role === 'system' || role === 'developer';
    return {
      instructions: input.filter(isSystem).flatMap(textOf).join('\n'),
      tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      texts: input.filter((item) => !isSystem(item)).flatMap(textOf),
      results: Object.fromEntries(
        input
          .filter(({ type }) => type === 'function_call_output')
          .map((item) => [item.call_id, item.output]),
      ),
    };
  },
  json: response,
  events(reply, id) {
    const done = response(reply, id);
    return [
      { type: 'response.created', response: { ...done, output: [] } },
      ...done.output.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item },
        ...('text' in reply
          ? [{ type: 'response.output_text.delta', output_index, item_id: item.id, delta: reply.text }]
          : []),
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: done },
    ];
  },
};
