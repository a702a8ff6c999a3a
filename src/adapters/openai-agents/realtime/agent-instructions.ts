import type { WireEvent } from './transport-socket.js';

/** More updates than can be on their way at once. */
const REMEMBERED = 8;

/**
 * The Realtime adapter takes the instructions to be the conversation's alone. This adds the `RealtimeAgent`'s
 * own to each update, and takes them out of the server's echo.
 */
export class AgentInstructions {
  own = '';
  #last?: { readonly ours: string; readonly whole: string };
  #sent: { readonly ours: string; readonly key: string }[] = [];

  after(ours: string): string {
    const whole = [ours, this.own].filter(Boolean).join('\n\n');
    this.#last = { ours, whole };
    this.#sent = [{ ours, key: keyOf(whole) }, ...this.#sent].slice(0, REMEMBERED);
    return whole;
  }

  /** An update that has no instructions gains them if the agent's own have changed. */
  addTo(event: WireEvent): WireEvent {
    if (event.type !== 'session.update' || !this.#last) return event;
    const { ours, whole: before } = this.#last;
    const given = event.session?.instructions;
    const instructions = this.after(given ?? ours);
    if (given === undefined && instructions === before) return event;
    return { ...event, session: { ...event.session, instructions } };
  }

  removeFrom(event: WireEvent): WireEvent {
    if (event.type !== 'session.updated') return event;
    const echoed = keyOf(event.session?.instructions ?? '');
    const sent = this.#sent.find(({ key }) => key === echoed);
    return sent ? { ...event, session: { ...event.session, instructions: sent.ours } } : event;
  }
}

/** The echo may differ in white space. */
function keyOf(text: string): string {
  return text.replace(/\s/g, '');
}
