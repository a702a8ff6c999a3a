import type { AgentInputItem, FunctionCallResultItem } from '@openai/agents';
import type { Transcript, TranscriptMessage, TranscriptResult } from '../../../core/transcript/transcript.js';

/** What replay found in place of a playbook, and what to send instead, by call id. */
export type CorrectedResults = ReadonlyMap<string, { readonly found: string; readonly text: string }>;

interface Message {
  readonly role: TranscriptMessage['role'];
  readonly items: AgentInputItem[];
}

export function toItems(input: string | AgentInputItem[]): AgentInputItem[] {
  return typeof input === 'string' ? [{ type: 'message', role: 'user', content: input }] : input;
}

function roleOf(item: AgentInputItem): Message['role'] | 'system' {
  if ('role' in item) return item.role;
  return /_(result|output)$/.test(item.type) ? 'tool' : 'assistant';
}

/** One response's items make one message, as do its results: a note between them would be refused. */
function toMessages(items: readonly AgentInputItem[]): Message[] {
  const messages: Message[] = [];
  for (const item of items) {
    const role = roleOf(item);
    const last = messages.at(-1);
    if (role === 'system') continue;
    if (role !== 'user' && last?.role === role) last.items.push(item);
    else messages.push({ role, items: [item] });
  }
  return messages;
}

function textOf(content: string | object | readonly object[]): string {
  if (typeof content === 'string') return content;
  return [content]
    .flat()
    .map((part) => ('text' in part ? part.text : ''))
    .join('');
}

function isResult(item: AgentInputItem): item is FunctionCallResultItem {
  return item.type === 'function_call_result';
}

export function toTranscript(items: readonly AgentInputItem[]): Transcript {
  const argsById = new Map(
    items.flatMap((item) => (item.type === 'function_call' ? [[item.callId, item.arguments]] : [])),
  );
  const toResult = ({ callId, name, output }: FunctionCallResultItem): TranscriptResult => ({
    callId,
    tool: name,
    args: argsById.get(callId),
    output: textOf(output),
  });
  return toMessages(items).map(({ role, items }) =>
    role === 'tool'
      ? { role, results: items.filter(isResult).flatMap((item) => (isAborted(item) ? [] : toResult(item))) }
      : { role, text: items.map((item) => ('role' in item ? textOf(item.content) : '')).join('') },
  );
}

/** The framework's stand-in for the result of a call that an abort kept from running. */
export function isAborted(item: AgentInputItem): boolean {
  return isResult(item) && item.status === 'incomplete';
}

export function applyCorrections(items: AgentInputItem[], corrected: CorrectedResults): AgentInputItem[] {
  return items.map((item) => {
    if (!isResult(item)) return item;
    const correction = corrected.get(item.callId);
    if (correction?.found !== textOf(item.output)) return item;
    return { ...item, output: { type: 'text' as const, text: correction.text } };
  });
}

/** Notes go as user messages, since some providers refuse a system message after the first. */
export function weaveNotes(
  items: readonly AgentInputItem[],
  notesAfter: ReadonlyMap<number, readonly string[]>,
): AgentInputItem[] {
  const notesAt = (index: number): AgentInputItem[] => (notesAfter.get(index) ?? []).flatMap(toItems);
  const endings = new Map(toMessages(items).map((message, index) => [message.items.at(-1), index]));
  return [
    ...notesAt(-1),
    ...items.flatMap((item) => {
      const index = endings.get(item);
      return index === undefined ? [item] : [item, ...notesAt(index)];
    }),
  ];
}
