import { generateText, type LanguageModel, Output, stepCountIs, streamText, ToolLoopAgent, tool } from 'ai';
import type { Conversation } from 'skillcue';
import { withSkills } from 'skillcue/ai-sdk';
import { z } from 'zod';

declare const model: LanguageModel;
declare const conversation: Conversation;
const tools = {
  weather: tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => city.length }),
};

streamText(
  await withSkills(conversation, {
    model,
    messages: [{ role: 'user', content: 'Hi.' }],
    toolChoice: 'auto',
    prepareStep: ({ stepNumber }) => (stepNumber > 0 ? {} : undefined),
    // @ts-expect-error It is a string, not `any`.
    onFinish: ({ text }) => void text.toFixed(),
  }),
);

const result = await generateText(
  await withSkills(conversation, {
    model,
    prompt: 'Hi.',
    tools,
    activeTools: ['weather'],
    stopWhen: stepCountIs(3),
    output: Output.object({ schema: z.object({ total: z.number() }) }),
    onStepFinish: ({ text }) => void text.length,
    onFinish: ({ text }) => void text.length,
  }),
);
result.output.total satisfies number;
// @ts-expect-error The output keeps its type.
result.output.missing;
// @ts-expect-error So do the caller's tools.
result.staticToolCalls[0]?.input.country;

new ToolLoopAgent({ model, tools, prepareCall: (call) => withSkills(conversation, call) });
new ToolLoopAgent(await withSkills(conversation, { model }));
