import type { Variables } from '../text/variables.js';
import type { ToolCall } from '../tools/tool.js';
import type { ConversationEvent } from './events.js';
import type { ConversationState } from './state.js';

export interface ConversationOptions {
  /** Default: the id in `state`, or a random one. */
  readonly id?: string;
  /** Passed to handlers. It is not saved, and the model never sees it. */
  readonly context?: object;
  /** Values for `{name}`, over the agent's. They are saved, and last through handoffs. */
  readonly variables?: Variables;
  /** From `JSON.stringify(conversation)`, as text or parsed. It is trusted, so keep it on the server. */
  readonly state?: string | ConversationState | null;
  /** Default: errors and warnings go to the console. */
  readonly onEvent?: (event: ConversationEvent) => unknown;
  /** Offers `transfer_call`. Throw if the transfer fails, and the model is told so. */
  readonly onTransfer?: (request: TransferRequest, call: ToolCall) => unknown;
  /** Offers `end_call`. */
  readonly onEnd?: (request: EndRequest, call: ToolCall) => unknown;
}

interface TransferRequest {
  /** In E.164 form, and on the allow-list if there is one. */
  readonly number: string;
  readonly mode: 'cold' | 'warm';
  readonly summary?: string;
}

interface EndRequest {
  readonly reason: string;
}
