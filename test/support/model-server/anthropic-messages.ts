import { argsText, type Wire } from './wire.js';

const usage = { input_tokens: 1, output_tokens: 1 };
const stopReason = (reply) => ('text' in reply ? 'end_turn' : 'tool_use');

export const anthropicMessages: Wire = {
  read({ system = [], messages, tools = [] }) {
    const blocks = messages.flatMap(({ content }) => content);
    return {
      instructions: system.map(({ text }) => text).join('\n'),
      tools: tools.map(({ name, description, input_schema }) => ({
        name,
        description,
        parameters: input_schema,
      })),
      texts: blocks.flatMap((block) => block.text ?? block.content ?? []),
      results: Object.fromEntries(
        blocks
          .filter(({ type }) => type === 'tool_result')
          .map((block) => [block.tool_use_id, block.content]),
      ),
    };
  },
  refusal({ messages }) {
    for (const [index, { content }] of messages.entries()) {
      const uses = content.filter(({ type }) => type === 'tool_use');
      const next = messages[index + 1]?.content.slice(0, uses.length) ?? [];
      if (uses.some(({ input }) => input?.constructor !== Object)) return 'tool_use.input must be an object';
      if (uses.some(({ id }) => !next.some((block) => block.tool_use_id === id))) {
        return 'each tool_use needs its tool_result at the start of the next message';
      }
    }
  },
  json: (reply, id) => ({
    type: 'message',
    id,
    model: 'scripted',
    content:
      'text' in reply
        ? [{ type: 'text', text: reply.text }]
        : reply.calls.map(({ id, name, args = {} }) => ({ type: 'tool_use', id, name, input: args })),
    stop_reason: stopReason(reply),
    usage,
  }),
  events(reply, id) {
    const blocks =
      'text' in reply
        ? [
            [
              { type: 'text', text: '' },
              { type: 'text_delta', text: reply.text },
            ],
          ]
        : reply.calls.map((call) => [
            { type: 'tool_use', id: call.id, name: call.name, input: {} },
            { type: 'input_json_delta', partial_json: argsText(call) },
          ]);
    return [
      { type: 'message_start', message: { id, model: 'scripted', role: 'assistant', usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: stopReason(reply) }, usage },
      { type: 'message_stop' },
    ];
  },
};
