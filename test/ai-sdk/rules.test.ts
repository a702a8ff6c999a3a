import { describeRules } from '../rules/rules-suite.js';
import { chat, scripted } from './support.js';

for (const [entry, provider] of [
  ['generateText', 'OpenAI Responses'],
  ['streamText', 'Anthropic'],
  ['streamText', 'OpenAI Responses'],
  ['ToolLoopAgent', 'OpenAI Chat Completions'],
]) {
  describeRules(`${entry} on ${provider}`, async (conversation) =>
    chat(await scripted(provider), () => conversation, { entry }),
  );
}
