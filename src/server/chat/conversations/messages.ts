import { RESERVED_TOOL_NAMES } from '../../../core/names.js';
import { isErrorResult } from '../../../core/tools/results.js';
import type { ChatMessage, ChatMetadata, ChatPart } from '../../../protocol/chat.js';
import { outcomeOf, type StoredCall, type StoredPart, type Turn } from './turn-record.js';

/** Without `debug`, nothing here gives away a playbook or an error's cause: it may all reach a browser. */
export interface Viewer {
  readonly conversationId: string;
  readonly debug: boolean;
}

export function messagesOf(turn: Turn, viewer: Viewer): ChatMessage[] {
  const metadata = metadataOf(turn, viewer);
  const isPending = (part: StoredPart) =>
    turn.status === 'running' && part.type === 'call' && part.output === undefined;
  const parts = turn.body.parts.filter((part) => !isPending(part)).map((part) => viewPart(part, viewer));
  return [
    { id: turn.message_id, role: 'user', parts: [{ type: 'text', text: turn.body.text }], metadata },
    { id: turn.answer_id, role: 'assistant', parts, metadata },
  ];
}

export function metadataOf(turn: Turn, { conversationId, debug }: Viewer): ChatMetadata {
  const { agent_version, model, error } = turn.body;
  return {
    conversation_id: conversationId,
    turn: turn.number,
    created_at: turn.created_at,
    agent_version,
    model,
    status: turn.status,
    ...(error && { error: { code: error.code, message: (debug && error.cause) || error.message } }),
    ...(turn.replaced === 1 && { replaced: true }),
  };
}

export function viewPart(part: StoredPart, viewer: Viewer): ChatPart {
  if (part.type === 'data-tool' && !viewer.debug)
    return { ...part, data: { ...part.data, error: undefined } };
  if (part.type !== 'call') return part;
  const { id: toolCallId, tool: toolName, input } = part;
  const output = viewOutput(part, viewer);
  return { type: 'dynamic-tool', toolName, toolCallId, state: 'output-available', input, output };
}

export function viewOutput(call: StoredCall, { debug }: Viewer): string {
  const output = outcomeOf(call);
  if (debug || !RESERVED_TOOL_NAMES.includes(call.tool)) return output;
  return JSON.stringify({ status: isErrorResult(output) ? 'failed' : 'ok' });
}
