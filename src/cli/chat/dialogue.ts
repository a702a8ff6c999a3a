import { type ModelMessage, streamText } from 'ai';
import { withSkills } from '../../adapters/ai-sdk/index.js';
import { type Agent, type Conversation, type ConversationEvent, SkillcueError } from '../../core/index.js';
import type { Terminal } from '../terminal/terminal.js';
import type { ChatAgent } from './agents.js';
import { showEvent } from './events.js';
import type { ChatModel } from './model.js';

/** Someone is waiting, and can send the message again. */
const MAX_RETRIES = 1;

/** One conversation and its messages. */
export class Dialogue {
  readonly #messages: ModelMessage[] = [];
  readonly #events: ConversationEvent[] = [];
  #held: { agent: Agent; conversation: Conversation } | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly source: ChatAgent,
    private readonly model: ChatModel,
  ) {}

  /** Streams one answer. An abort ends it early, and is no error. */
  async answer(userText: string, abortSignal: AbortSignal): Promise<void> {
    const conversation = await this.#conversation();
    this.#messages.push({ role: 'user', content: userText });
    let [text, finishReason] = ['', 'stopped'];
    try {
      const options = {
        model: this.model.model,
        messages: [...this.#messages],
        abortSignal,
        maxRetries: MAX_RETRIES,
        onError() {},
      };
      const result = streamText(await withSkills(conversation, options));
      for await (const part of result.fullStream) {
        if (part.type === 'error') throw part.error;
        if (part.type === 'finish') finishReason = part.finishReason;
        // Tools run ahead of this loop. Their events wait for it, so that they follow the text before them.
        if (['start-step', 'tool-result', 'finish-step'].includes(part.type)) this.#showEvents();
        if (part.type === 'text-start' && text !== '') text += '\n';
        if (part.type !== 'text-delta') continue;
        text += part.text;
        this.terminal.stream(part.text);
      }
      abortSignal.throwIfAborted();
      // `ai` 7 moved a call's messages to `responseMessages`.
      const all = (result as { responseMessages?: PromiseLike<ModelMessage[]> }).responseMessages;
      this.#messages.push(...((await all) ?? (await result.response).messages));
    } catch (error) {
      if (text.trim()) this.#messages.push({ role: 'assistant', content: text });
      if (!abortSignal.aborted) throw this.model.explain(error);
      finishReason = 'stopped';
    } finally {
      this.#showEvents();
    }
    this.#finish(text, finishReason);
  }

  #finish(text: string, reason: string): void {
    if (text.trim() === '' && reason !== 'stopped') {
      throw new SkillcueError('no_answer', `${this.model.title} gave no answer (finish reason: ${reason}).`);
    }
    const cutShort = reason === 'stopped' ? '[stopped]' : `[cut short: ${reason}]`;
    this.terminal.report({
      json: { type: 'answer', text, finish_reason: reason },
      lines: [...(reason === 'stop' ? [] : [{ text: cutShort, style: 'yellow' } as const]), ''],
    });
  }

  async #conversation(): Promise<Conversation> {
    const agent = await this.source.current();
    if (this.#held?.agent !== agent) {
      const state = this.#held && JSON.stringify(this.#held.conversation);
      const conversation = agent.conversation({ state, onEvent: (event) => this.#events.push(event) });
      this.#held = { agent, conversation };
    }
    return this.#held.conversation;
  }

  #showEvents(): void {
    for (const event of this.#events.splice(0)) showEvent(this.terminal, event);
  }
}
