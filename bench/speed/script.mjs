export const SYSTEM_PROMPT = 'You are the support agent of an online shop.';
export const ANSWER = 'Done.';

/** What the scripted model does: it makes each of `calls` in a step of its own, then answers at once. */
export class Script {
  calls = [];
  /** Gives the last request as `{ texts, tools }`. A function, so that no turn is charged for it. */
  lastRequest;

  next(describeRequest) {
    this.lastRequest = describeRequest;
    const call = this.calls.shift();
    return call && { id: `call-${this.calls.length}`, ...call };
  }
}

/** The script as an AI SDK model, which Skillcue and Mastra both take. */
export function sdkModel(script) {
  return {
    specificationVersion: 'v3',
    provider: 'scripted',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate({ prompt, tools = [] }) {
      const call = script.next(() => ({
        texts: prompt.flatMap(({ content }) =>
          typeof content === 'string'
            ? content
            : content.map((part) => part.text ?? part.output?.value ?? ''),
        ),
        tools: tools.map(({ name, description, inputSchema }) => ({
          name,
          description,
          parameters: inputSchema,
        })),
      }));
      return {
        content: [
          call
            ? {
                type: 'tool-call',
                toolCallId: call.id,
                toolName: call.name,
                input: JSON.stringify(call.args),
              }
            : { type: 'text', text: ANSWER },
        ],
        finishReason: { unified: call ? 'tool-calls' : 'stop' },
        usage: { inputTokens: { total: 0 }, outputTokens: { total: 0 } },
        warnings: [],
      };
    },
  };
}
