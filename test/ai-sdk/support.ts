import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { generateText, streamText, ToolLoopAgent } from 'ai';
import { withSkills } from '../../src/adapters/ai-sdk/index.js';
import { startModelServer } from '../support/model-server/index.js';

export const ANSWER = { text: 'Done.' };
export const calls = (...list) => ({ calls: list });
export const load = (name, id = `load_${name}`) => ({ name: 'skill', args: { name }, id });
export const useSkill = (name, id = `load_${name}`) => ({
  name: 'use_skill',
  args: { skill_name: name },
  id,
});
export const refund = (id) => ({ name: 'process_refund', args: { amount: 20 }, id });
export const user = (content) => ({ role: 'user' as const, content });
export const toolNames = (request) => request.tools.map(({ name }) => name);
export const everything = (request) => [request.instructions, ...request.texts].join('\n');

export const PROVIDERS = {
  'OpenAI Chat Completions': (settings, id = 'gpt-4.1') => createOpenAI(settings).chat(id),
  'OpenAI Responses': (settings, id = 'gpt-5.4') => createOpenAI(settings).responses(id),
  Anthropic: (settings, id = 'claude-sonnet-4-6') => createAnthropic(settings)(id),
};

/** A real provider package, pointed at a scripted server. */
export async function scripted(provider = 'OpenAI Chat Completions', modelId?: string) {
  const server = await startModelServer();
  return { ...server, model: PROVIDERS[provider]({ baseURL: server.baseURL, apiKey: 'test' }, modelId) };
}

/** All of a call's new messages: `ai` 7 has them in `responseMessages`. */
export async function newMessages(result) {
  return (await result.responseMessages) ?? (await result.response).messages;
}

export const ENTRY_POINTS = {
  generateText: async (conversation, options) => generateText(await withSkills(conversation, options)),
  async streamText(conversation, options) {
    const errors = [];
    const result = streamText(
      await withSkills(conversation, { ...options, onError: ({ error }) => errors.push(error) }),
    );
    await result.consumeStream();
    if (errors.length > 0) throw errors[0];
    return result;
  },
  ToolLoopAgent: (conversation, { messages, abortSignal, ...settings }) =>
    new ToolLoopAgent({ ...settings, prepareCall: (call) => withSkills(conversation, call) }).generate({
      messages,
      abortSignal,
    }),
};

/** A chat that keeps its messages. `conversationFor` is asked on each turn, as a route would. */
export function chat(server, conversationFor, { entry = 'generateText', ...options } = {}) {
  const messages = [];
  async function send(replies, more = {}) {
    const from = server.requests.length;
    server.script.push(...replies);
    const all = { model: server.model, messages: [...messages], ...options, ...more };
    messages.push(...(await newMessages(await ENTRY_POINTS[entry](conversationFor(), all))));
    return server.requests.slice(from);
  }
  return {
    messages,
    send,
    turn(text, replies, more = {}) {
      messages.push(user(text));
      return send(replies, more);
    },
    forget() {
      messages.length = 0;
    },
  };
}

/** A route that keeps only the saved state between turns. */
export function resuming(support, options = {}) {
  let last;
  return () => {
    last = support.conversation({ ...options, state: last && JSON.stringify(last) });
    return last;
  };
}
