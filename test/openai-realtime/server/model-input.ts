import { countTokens } from 'gpt-tokenizer';
import type { ConversationItem, RealtimeSessionCreateRequest } from 'openai/resources/realtime/realtime';

export type Config = RealtimeSessionCreateRequest;

/** What one response was made under. */
export interface ModelInput {
  purpose: string;
  instructions: string;
  tools: { name: string; description: string; parameters: unknown }[];
  texts: string[];
  results: Record<string, string>;
}

const AUDIO_TOKENS_PER_ITEM = 50;

export function promptTokens({ instructions = '', tools = [] }: Config): number {
  return countTokens(instructions) + countTokens(JSON.stringify(tools));
}

/** The model hears the user's audio, and not its transcript. */
export function textOf(item: ConversationItem): string {
  if (item.type === 'function_call_output') return item.output;
  if (item.type !== 'message') return '';
  return item.content.map((part) => part.text ?? ('transcript' in part ? part.transcript : '')).join('');
}

function tokensOf(item: ConversationItem): { text: number; audio: number } {
  const text = item.type === 'function_call' ? item.name + item.arguments : textOf(item);
  const isAudio = item.type === 'message' && item.content.some(({ type }) => type?.endsWith('audio'));
  return { text: countTokens(text) + 4, audio: isAudio ? AUDIO_TOKENS_PER_ITEM : 0 };
}

/** Leaves out the oldest items that do not fit, as the server does without telling anyone. */
export function fitWindow(config: Config, items: readonly ConversationItem[], windowTokens: number) {
  const prompt = promptTokens(config);
  const limit = typeof config.truncation === 'object' && config.truncation.token_limits?.post_instructions;
  const room = limit || windowTokens - prompt;
  const kept: ConversationItem[] = [];
  let [text, audio] = [0, 0];
  for (const item of items.toReversed()) {
    const size = tokensOf(item);
    if (text + audio + size.text + size.audio > room) break;
    kept.unshift(item);
    text += size.text;
    audio += size.audio;
  }
  return { kept, textTokens: prompt + text, audioTokens: audio };
}

export function modelInput(purpose: string, config: Config, items: readonly ConversationItem[]): ModelInput {
  const tools = (config.tools ?? []).flatMap((tool) =>
    tool.type === 'mcp'
      ? []
      : { name: tool.name ?? '', description: tool.description ?? '', parameters: tool.parameters },
  );
  const outputs = items.filter((item) => item.type === 'function_call_output');
  return {
    purpose,
    instructions: config.instructions ?? '',
    tools,
    texts: items.map(textOf).filter((text) => text !== ''),
    results: Object.fromEntries(outputs.map((item) => [item.call_id, item.output])),
  };
}
