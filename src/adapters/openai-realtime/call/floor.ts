import { SkillcueError } from '../../../core/errors.js';
import { type HostEvent, newId, type ResponseParams, type Send } from '../wire/client-events.js';
import type { ServerError, ServerItem, ServerResponse } from '../wire/server-events.js';
import type { View } from './step-seen.js';

/** How long the server or the host gets to start a response that is theirs to start. */
const YIELD_MS = 1500;
const RETRY_DELAY_MS = 500;
const MAX_RETRIES = 2;

/** A response that writes to the conversation. */
export interface OpenResponse {
  readonly id: string;
  readonly view: View;
  readonly purpose?: string;
  /** The host's `response.create`, if it came through us. */
  readonly hostEvent?: HostEvent;
  /** It stands in for a follow-up that was owed. */
  readonly settlesDebt: boolean;
  readonly output: Map<string | undefined, ServerItem>;
  isCancelled?: boolean;
}

/** Only one response may write to the conversation at a time. This knows whose it is, and who is next. */
export class Floor {
  /** The model has results, or a question, that it has not spoken to. */
  isOwed = false;
  /** The host's `response.create` events that wait for their turn. */
  readonly held: HostEvent[] = [];
  readonly open = new Map<string, OpenResponse>();
  request?: { readonly eventId?: string; readonly hostEvent?: HostEvent; readonly sentAt: number };
  readonly #finished = new Set<string>();
  readonly #send: Send;
  readonly #report: (error: SkillcueError) => void;
  #quietUntil = 0;
  #busyUntil = 0;
  #failures = 0;

  constructor(send: Send, report: (error: SkillcueError) => void) {
    this.#send = send;
    this.#report = report;
  }

  get isBusy(): boolean {
    return this.open.size > 0 || this.request !== undefined || performance.now() < this.#busyUntil;
  }

  get isYielding(): boolean {
    return performance.now() < this.#quietUntil;
  }

  yieldToOthers(): void {
    this.#quietUntil = performance.now() + YIELD_MS;
    this.#failures = 0;
  }

  requestFollowUp(): void {
    this.#request({ metadata: { skillcue: 'follow_up' } });
  }

  /** With no context and no tools, it can do nothing but say the line. */
  requestHoldingLine(message: string): void {
    const instructions = `Say exactly this, and nothing else: ${message}`;
    const metadata = { skillcue: 'holding_line' } as const;
    this.#request({ metadata, instructions, input: [], tools: [], tool_choice: 'none' });
  }

  releaseHeld(): void {
    const hostEvent = this.held.shift();
    if (!hostEvent) return;
    this.request = { eventId: hostEvent.event_id, hostEvent, sentAt: performance.now() };
    this.#send(hostEvent);
  }

  cancel(response: OpenResponse): void {
    if (!response.isCancelled)
      this.#send({ type: 'response.cancel', event_id: newId(), response_id: response.id });
    response.isCancelled = true;
  }

  /** `isCurrent` says that the server had all that we sent. Returns nothing for a response not ours to follow. */
  onCreated(response: ServerResponse, view: View, isCurrent: boolean): OpenResponse | undefined {
    const { id = '', conversation_id, metadata } = response;
    if (conversation_id === null || this.open.has(id) || this.#finished.has(id)) return undefined;
    const purpose = metadata?.skillcue;
    const hostEvent = purpose ? undefined : this.request?.hostEvent;
    const { instructions, input } = hostEvent?.response ?? {};
    if (purpose || hostEvent) this.request = undefined;

    const readsAll = isCurrent && purpose !== 'holding_line' && instructions === undefined && !input;
    const settlesDebt = this.isOwed && (purpose === 'follow_up' || readsAll);
    if (settlesDebt) this.isOwed = false;
    if (purpose !== 'holding_line') this.#quietUntil = 0;
    this.#busyUntil = 0;
    const seen = {
      prompt: instructions === undefined ? view.prompt : undefined,
      items: input ? [] : view.items,
    };
    const opened = { id, view: seen, purpose, hostEvent, settlesDebt, output: new Map() };
    this.open.set(id, opened);
    return opened;
  }

  onDone(response: ServerResponse): OpenResponse | undefined {
    // It may have begun before we attached.
    this.onCreated(response, { items: [] }, false);
    const done = this.open.get(response.id ?? '');
    if (!done) return undefined;
    this.open.delete(done.id);
    this.#finished.add(done.id);
    for (const item of response.output ?? []) done.output.set(item.id ?? item.call_id, item);
    if (done.purpose === 'holding_line') return done;

    const { status, status_details: details } = response;
    const hasSpoken = [...done.output.values()].some((item) => item.type === 'message');
    if (status === 'failed' || (status === 'incomplete' && !hasSpoken)) {
      this.#retryLater(details?.error?.code ?? details?.error?.type ?? details?.reason ?? status);
    } else if (status !== 'cancelled') this.#failures = 0;
    else if (done.isCancelled || details?.reason === 'turn_detected') this.isOwed ||= done.settlesDebt;
    return done;
  }

  onError({ event_id, code, param, message }: ServerError): void {
    const isCollision = code === 'conversation_already_has_active_response';
    const { request } = this;
    if (!request) {
      // The response that we took for the host's was another, which got there first.
      const lost = [...this.open.values()].find((response) => response.hostEvent)?.hostEvent;
      const isAboutIt = isCollision && lost && (!event_id || event_id === lost.event_id);
      if (isAboutIt && !this.held.includes(lost)) this.held.unshift(lost);
      return;
    }
    if (event_id ? event_id !== request.eventId : !isCollision && !param?.startsWith('response')) return;
    this.request = undefined;
    if (!isCollision && !request.hostEvent) this.#retryLater(message);
    if (!isCollision) return;
    if (request.hostEvent) this.held.unshift(request.hostEvent);
    // A response that we have not heard of is running. Its `response.done` ends the wait.
    if (this.open.size === 0) this.#busyUntil = performance.now() + YIELD_MS;
  }

  onUnanswered(): void {
    this.request = undefined;
    this.#retryLater('the server did not answer the request for it');
  }

  /** Whatever was being said is lost with the socket. */
  reset(): void {
    if (this.request?.hostEvent) this.held.unshift(this.request.hostEvent);
    this.isOwed ||= [...this.open.values()].some(({ purpose }) => purpose !== 'holding_line');
    this.open.clear();
    this.#finished.clear();
    this.request = undefined;
    this.#quietUntil = 0;
    this.#busyUntil = 0;
  }

  #request(response: ResponseParams): void {
    const eventId = newId();
    this.request = { eventId, sentAt: performance.now() };
    this.#send({ type: 'response.create', event_id: eventId, response });
  }

  #retryLater(cause: string): void {
    this.#failures++;
    this.isOwed = this.#failures <= MAX_RETRIES;
    this.#quietUntil = performance.now() + RETRY_DELAY_MS * this.#failures;
    const next = this.isOwed ? 'It will be asked for again.' : 'The call now waits for the user.';
    this.#report(new SkillcueError('realtime_response_failed', `A response failed (${cause}). ${next}`));
  }
}
