import { RealtimeSession, type RealtimeSessionOptions } from '@openai/agents/realtime';
import { type Conversation, sessionOf } from '../../../core/conversation/conversation.js';
import { checkCount } from '../../openai-realtime/realtime-call.js';
import { Bridge } from './bridge.js';

/**
 * Use in place of `new RealtimeSession(agent, options)`. The conversation's prompt, tools and skills hold for
 * the whole call, beside the instructions and tools of whichever `RealtimeAgent` has it.
 * `connect` throws `tool_collision` or `request_too_large` if the two do not go together.
 */
export function createRealtimeSession<Context = unknown>(
  conversation: Conversation,
  agent: ConstructorParameters<typeof RealtimeSession<Context>>[0],
  {
    maxTokens = 16_384,
    ...options
  }: Partial<RealtimeSessionOptions<Context>> & {
    /** The model's limit on instructions plus tools. Default 16,384. */
    readonly maxTokens?: number;
  } = {},
): RealtimeSession<Context> {
  sessionOf(conversation);
  checkCount('maxTokens', maxTokens);
  // The framework knows which transport suits the options and the platform.
  const { transport } = new RealtimeSession<Context>(agent, options);
  const bridge = new Bridge(conversation, transport, maxTokens);
  const session = new RealtimeSession<Context>(agent, { ...options, transport: bridge.forSession() });
  return Object.defineProperty(session, 'transport', { value: transport });
}
