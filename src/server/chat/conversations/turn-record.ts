import { NOT_STARTED, OUTCOME_UNKNOWN } from '../../../core/tools/results.js';
import type { ChatPart } from '../../../protocol/chat.js';
import type { TurnRow } from '../../db/schema/chat.js';

export interface StoredCall {
  readonly type: 'call';
  readonly id: string;
  readonly tool: string;
  readonly input: Record<string, unknown>;
  output?: string;
  /** Set, and saved, before the request leaves for the webhook. */
  sent?: true;
}

export type StoredPart = Exclude<ChatPart, { type: 'dynamic-tool' }> | StoredCall;

export interface TurnError {
  readonly code: string;
  /** Fit for an end user. */
  readonly message: string;
  /** For the log and for editors. */
  readonly cause?: string;
}

/** The one record of a turn. The model's history and the messages that people see both come from it. */
export interface TurnBody {
  readonly text: string;
  readonly agent_version: number | null;
  readonly model: string;
  /** The webhook calls of the turns that this one replaced. */
  readonly inherited: StoredCall[];
  readonly parts: StoredPart[];
  error?: TurnError;
}

export type TurnHead = Omit<TurnRow, 'body'>;
export type Turn = Omit<TurnHead, 'bytes' | 'recap'> & { readonly body: TurnBody };

export function parseTurn(row: TurnRow): Turn {
  return { ...row, body: JSON.parse(row.body) };
}

/** The calls that may have changed something outside. */
export function sentCalls({ inherited, parts }: TurnBody): StoredCall[] {
  return [...inherited, ...parts.filter((part) => part.type === 'call').filter((call) => call.sent)];
}

/** The best that is known of a call once its turn is over. */
export function outcomeOf({ output, sent }: StoredCall): string {
  return output ?? (sent ? OUTCOME_UNKNOWN : NOT_STARTED);
}
