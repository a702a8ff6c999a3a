import type {
  ConversationItem,
  RealtimeResponse,
  RealtimeResponseCreateParams,
  RealtimeResponseStatus,
} from 'openai/resources/realtime/realtime';
import { fitWindow, type ModelInput, modelInput } from './model-input.js';
import type { ScriptedSession } from './scripted-session.js';

export interface ScriptedCall {
  name: string;
  args?: object | string;
  id: string;
  isCutOff?: boolean;
}

/** What the scripted model does in one response. `'wait'` leaves it open for the test to finish. */
export type Reply = { calls: ScriptedCall[] } | { text: string } | 'wait' | 'fail';

/** A tenth of a second of PCM. */
export const AUDIO = Buffer.alloc(4800, 7).toString('base64');

export class ScriptedResponse {
  readonly id: string;
  readonly input: ModelInput;
  readonly output: ConversationItem[] = [];
  readonly #session: ScriptedSession;
  readonly #resource: RealtimeResponse;
  readonly #usage: RealtimeResponse['usage'];

  constructor(session: ScriptedSession, params: RealtimeResponseCreateParams, starter: string) {
    const { instructions = session.config.instructions, tools = session.config.tools, metadata } = params;
    const config = { ...session.config, instructions, tools };
    const { kept, textTokens, audioTokens } = fitWindow(
      config,
      params.input ?? session.items,
      session.window,
    );
    this.#session = session;
    this.id = session.newId('resp');
    this.input = modelInput(metadata?.skillcue ?? starter, config, kept);
    // The package's comment says `null` here, and its type leaves that out.
    const conversationId = params.conversation === 'none' ? (null as never) : 'conv_1';
    this.#resource = { id: this.id, conversation_id: conversationId, metadata, output: [] };
    this.#usage = {
      input_tokens: textTokens + audioTokens,
      output_tokens: 60,
      input_token_details: { text_tokens: textTokens, audio_tokens: audioTokens },
    };
    session.emit({ type: 'response.created', response: { ...this.#resource, status: 'in_progress' } });
  }

  play(reply: Reply): void {
    if (reply === 'wait') return;
    if (reply === 'fail') this.end('failed', { error: { type: 'server_error' } });
    else {
      if ('text' in reply) this.say(reply.text);
      else for (const call of reply.calls) this.call(call);
      this.end('completed');
    }
  }

  say(transcript: string): void {
    const item = { type: 'message', role: 'assistant', id: this.#session.newId('item') } as const;
    const at = { response_id: this.id, item_id: item.id, output_index: this.output.length, content_index: 0 };
    this.#produce(
      { ...item, content: [] },
      () => this.#session.emit({ type: 'response.output_audio.delta', ...at, delta: AUDIO }),
      { ...item, status: 'completed', content: [{ type: 'output_audio', transcript }] },
    );
  }

  call({ name, args = {}, id: call_id, isCutOff }: ScriptedCall): void {
    const item = { type: 'function_call', id: this.#session.newId('item'), name, call_id } as const;
    const json = typeof args === 'string' ? args : JSON.stringify(args);
    const at = { response_id: this.id, item_id: item.id, output_index: this.output.length, call_id, name };
    this.#produce(
      { ...item, arguments: '' },
      // This event comes for a call that was cut off, too.
      () => this.#session.emit({ type: 'response.function_call_arguments.done', ...at, arguments: json }),
      { ...item, arguments: json, status: isCutOff ? 'incomplete' : 'completed' },
    );
  }

  end(status: RealtimeResponse['status'], status_details?: RealtimeResponseStatus): void {
    if (this.#session.active === this) this.#session.active = undefined;
    const response = { ...this.#resource, status, status_details, output: this.output, usage: this.#usage };
    this.#session.emit({ type: 'response.done', response });
  }

  #produce(empty: ConversationItem, stream: () => void, full: ConversationItem): void {
    const session = this.#session;
    const at = { response_id: this.id, output_index: this.output.length };
    session.emit({ type: 'response.output_item.added', ...at, item: empty });
    if (session.active === this) {
      session.items.push(full);
      session.emit({ type: 'conversation.item.added', item: empty });
    }
    stream();
    this.output.push(full);
    session.emit({ type: 'response.output_item.done', ...at, item: full });
  }
}
