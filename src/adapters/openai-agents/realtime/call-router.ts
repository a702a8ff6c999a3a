import type { TransportToolCallEvent } from '@openai/agents/realtime';

interface Batch {
  readonly unanswered: Set<string>;
  wantsResponse: boolean;
}

/** Picks out the calls of the session's own tools and handoffs. The Realtime adapter answers all others. */
export class CallRouter {
  readonly #arrived = new Map<string, TransportToolCallEvent>();
  readonly #ours = new Map<string, TransportToolCallEvent>();
  readonly #batches = new Map<string, Batch>();

  /** A call waits for its response to end: a handoff run sooner would change whose tools its siblings are. */
  hold(call: TransportToolCallEvent): void {
    if (!this.#batches.has(call.callId)) this.#arrived.set(call.callId, call);
  }

  /** Returns the session's share of a finished response's calls. */
  release(responseId: string | undefined, isSessions: (tool: string) => boolean): TransportToolCallEvent[] {
    const batch: Batch = { unanswered: new Set(), wantsResponse: false };
    const calls = [...this.#arrived.values()].filter((call) => call.responseId === responseId);
    for (const call of calls) {
      this.#arrived.delete(call.callId);
      if (isSessions(call.name)) {
        batch.unanswered.add(call.callId);
        this.#batches.set(call.callId, batch);
      } else this.#ours.set(call.callId, call);
    }
    return calls.filter(({ callId }) => batch.unanswered.has(callId));
  }

  /** The session asks for a response after each output. Returns true for the one that should get it. */
  onSessionOutput(callId: string, wantsResponse: boolean): boolean {
    const batch = this.#batches.get(callId);
    if (!batch) return wantsResponse;
    this.#batches.delete(callId);
    batch.unanswered.delete(callId);
    batch.wantsResponse ||= wantsResponse;
    return batch.wantsResponse && batch.unanswered.size === 0;
  }

  takeOurs(callId = ''): TransportToolCallEvent | undefined {
    const call = this.#ours.get(callId);
    this.#ours.delete(callId);
    return call;
  }

  reset(): void {
    for (const calls of [this.#arrived, this.#ours, this.#batches]) calls.clear();
  }
}
