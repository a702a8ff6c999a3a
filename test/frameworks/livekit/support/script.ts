import type { ModelRequest, Reply } from '../../../rules/driver.js';

/** The replies that a scripted model will give, and the requests that it got. */
export class Script {
  readonly requests: ModelRequest[] = [];
  readonly replies: Reply[] = [];

  answer(request: ModelRequest): Reply {
    this.requests.push(request);
    return this.replies.shift() ?? { text: 'The script has run out.' };
  }

  /** Resolves to the requests made during `action`, which must be one for each reply. */
  async during(replies: Reply[], action: () => unknown): Promise<ModelRequest[]> {
    const start = this.requests.length;
    this.replies.push(...replies);
    await action();
    const made = this.requests.slice(start);
    if (made.length !== replies.length)
      throw new Error(`${made.length} requests for ${replies.length} replies.`);
    return made;
  }
}

export const argumentText = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

/** From the messages and tools of a Chat Completions request. */
export function fromChatRequest(all, tools): ModelRequest {
  const system = all.find(({ role }) => role === 'system');
  const messages = all.filter((message) => message !== system);
  const results = messages.filter(({ role }) => role === 'tool');
  return {
    instructions: system.content,
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    texts: messages.flatMap(({ content }) => content ?? []),
    results: Object.fromEntries(results.map((result) => [result.tool_call_id, result.content])),
  };
}
