import type { ModelMessage, ToolResultPart } from 'ai';
import { OUTCOME_UNKNOWN } from '../../core/tools/results.js';
import type { Corrections } from '../../core/transcript/replay.js';
import type { Transcript, TranscriptMessage } from '../../core/transcript/transcript.js';
import { isRecord } from '../../core/values.js';
import type { SdkCall } from './sdk-call.js';
import type { PromptMessage } from './sdk-types.js';

/** The caller's messages and the provider's prompt agree on all that is read here. */
type Message = ModelMessage | PromptMessage;
type Part = Exclude<Message['content'], string>[number];
type Output = Extract<Part, { type: 'tool-result' }>['output'];

function partsOf({ content }: Message): readonly Part[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(output: Output): string {
  if (output.type === 'content')
    return output.value.map((part) => ('text' in part ? part.text : '')).join('\n');
  if (output.type === 'text') return output.value;
  if (output.type === 'json') return JSON.stringify(output.value);
  return JSON.stringify({ error: 'value' in output ? output.value : 'denied' });
}

/** One entry for each message that is not a system message. */
export function toTranscript(messages: readonly Message[]): Transcript {
  const argsById = new Map<string, unknown>();
  return messages.flatMap((message): TranscriptMessage[] => {
    const { role } = message;
    if (role === 'system') return [];
    const parts = partsOf(message);
    for (const part of parts) if (part.type === 'tool-call') argsById.set(part.toolCallId, part.input);
    if (role !== 'tool')
      return [{ role, text: parts.map((part) => (part.type === 'text' ? part.text : '')).join('') }];

    const results = parts
      .filter((part) => part.type === 'tool-result')
      .map(({ toolCallId: callId, toolName: tool, output }) => ({
        callId,
        tool,
        args: argsById.get(callId),
        output: textOf(output),
      }));
    return [{ role, results }];
  });
}

/** The transcript's index for the message that made a call. */
export function indexOfCall(messages: readonly Message[], callId: string): number {
  const makesCall = (part: Part): boolean => part.type === 'tool-call' && part.toolCallId === callId;
  const spoken = messages.filter(({ role }) => role !== 'system');
  return Math.max(
    0,
    spoken.findLastIndex((message) => partsOf(message).some(makesCall)),
  );
}

/** Answers our calls that an aborted turn left open. The SDK and the providers refuse such messages. */
export function completeToolCalls(messages: ModelMessage[], { session, toolNames }: SdkCall): ModelMessage[] {
  const settled = new Set(
    messages
      .flatMap(partsOf)
      .flatMap((part) =>
        part.type === 'tool-result' || part.type === 'tool-approval-request' ? part.toolCallId : [],
      ),
  );
  return messages.flatMap((message): ModelMessage[] => {
    const content = partsOf(message).flatMap((part): ToolResultPart[] => {
      if (part.type !== 'tool-call' || !toolNames.has(part.toolName) || settled.has(part.toolCallId))
        return [];
      const { toolCallId, toolName } = part;
      const value = session.ledger.resultOf({ id: toolCallId, tool: toolName }) ?? OUTCOME_UNKNOWN;
      return [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }];
    });
    return content.length > 0 ? [message, { role: 'tool', content }] : [message];
  });
}

/** The SDK keeps a model's `null` or list as a call's input, and Anthropic then refuses every later request. */
export function withObjectInputs(prompt: PromptMessage[]): PromptMessage[] {
  return prompt.map((message) => {
    if (message.role !== 'assistant') return message;
    const content = message.content.map((part) =>
      part.type === 'tool-call' && typeof part.input === 'object' && !isRecord(part.input)
        ? { ...part, input: {} }
        : part,
    );
    return { ...message, content };
  });
}

export function applyCorrections(prompt: PromptMessage[], corrections: Corrections): PromptMessage[] {
  if (corrections.size === 0) return prompt;
  const byOriginal = new Map(
    [...corrections].map(([{ callId, output }, value]) => [`${callId} ${output}`, value]),
  );
  return prompt.map((message) => {
    if (message.role !== 'tool') return message;
    const content = message.content.map((part) => {
      const value =
        part.type === 'tool-result' && byOriginal.get(`${part.toolCallId} ${textOf(part.output)}`);
      return value ? { ...part, output: { type: 'text' as const, value } } : part;
    });
    return { ...message, content };
  });
}

/** Puts the instructions before the caller's system text, and each note after its message. */
export function weavePrompt(
  prompt: readonly PromptMessage[],
  instructions: string,
  notesAfter: ReadonlyMap<number, readonly string[]>,
): PromptMessage[] {
  const notesAt = (index: number): PromptMessage[] =>
    (notesAfter.get(index) ?? []).map((text) => ({ role: 'user', content: [{ type: 'text', text }] }));

  let index = 0;
  const woven = prompt.flatMap((message) =>
    message.role === 'system'
      ? [message]
      : [...(index === 0 ? notesAt(-1) : []), message, ...notesAt(index++)],
  );
  if (index === 0) woven.push(...notesAt(-1));

  const [first, ...rest] = woven;
  if (instructions === '') return woven;
  // One system message, as some chat templates refuse a second.
  if (first?.role === 'system')
    return [{ ...first, content: `${instructions}\n\n${first.content}` }, ...rest];
  return [{ role: 'system', content: instructions }, ...woven];
}
