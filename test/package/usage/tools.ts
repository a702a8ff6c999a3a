import { agent, type Skill, type ToolCall, tool } from 'skillcue';
import { z } from 'zod';

const fromZod = tool({
  name: 'pay',
  parameters: z.object({ amount: z.number() }),
  handler({ amount }, { context }: ToolCall<{ userId: string }>) {
    // @ts-expect-error It is a number, not `any`.
    amount.length;
    return context.userId + amount.toFixed();
  },
});

const fromJsonSchema = tool({
  name: 'move',
  parameters: {
    type: 'object',
    properties: { days: { type: 'array', items: { type: 'integer' } }, slot: { enum: ['am', 'pm'] } },
    required: ['days'],
  },
  handler({ days, slot }) {
    // @ts-expect-error It is optional.
    slot.length;
    return [days satisfies number[], slot satisfies 'am' | 'pm' | undefined];
  },
});

const skill: Skill = { name: 'a', description: 'b', instructions: 'c', tools: [fromZod, 'move'] };

agent({ systemPrompt: '', skills: [skill], skillTools: [fromJsonSchema] }).conversation({
  onEvent: (event) => event.type === 'load' && (event.cause satisfies 'model' | 'preload' | 'host'),
});
