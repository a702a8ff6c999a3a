import { SkillcueError } from '../../../core/errors.js';
import { type HostEvent, newId, type Send } from './client-events.js';
import { isDelta, parseEvent, type ServerError, type ServerEvent } from './server-events.js';
import { ignore, isOpen, listen, type RealtimeSocket } from './socket.js';

/** Twenty seconds of a phone line's frames. */
const MAX_WAITING_EVENTS = 1000;

export interface LinkListener {
  /** The host's own session settings. */
  settings(): object;
  /** From here on, events can be sent. */
  onLive(isNewSession: boolean): void;
  onEvent(event: ServerEvent): void;
  onLost(): void;
  onProblem(error: SkillcueError): void;
}

interface Handshake {
  readonly startedAt: number;
  resolve(): void;
  reject(error: SkillcueError): void;
  lastError?: ServerError;
}

/** One socket after another, and the host's events that wait in between. */
export class Link {
  isLive = false;
  readonly waiting: HostEvent[] = [];
  readonly #listener: LinkListener;
  #socket?: RealtimeSocket;
  #stopListening = ignore;
  #handshake?: Handshake;
  /** The id of the update that carries the host's settings, until it is answered. */
  #greetingId?: string;
  #sessionId?: string;
  #wasLive = false;

  constructor(listener: LinkListener) {
    this.#listener = listener;
  }

  /** A socket that is closing loses the event, and the next one is given what matters. */
  readonly send: Send = (event) => {
    if (isOpen(this.#socket)) this.#socket.send(JSON.stringify(event));
  };

  get canSend(): boolean {
    return this.isLive && isOpen(this.#socket);
  }

  /** Settles through `confirm` or `fail`, or when the socket closes. */
  use(socket: RealtimeSocket): Promise<void> {
    this.#socket = socket;
    const ready = new Promise<void>((resolve, reject) => {
      this.#handshake = { startedAt: performance.now(), resolve, reject };
    });
    this.#stopListening = listen(socket, {
      onOpen: () => this.#greet(),
      onFrame: (frame) => this.#receive(frame),
      onClose: () => this.release(closeError(this.#handshake?.lastError)),
    });
    if (isOpen(socket)) this.#greet();
    return ready;
  }

  /** Without an error, it was the host's own doing. */
  release(error?: SkillcueError): void {
    if (!this.#socket) return;
    this.#stopListening();
    if (error) this.#handshake?.reject(error);
    this.confirm();
    this.#socket = undefined;
    this.#greetingId = undefined;
    this.isLive = false;
    this.#listener.onLost();
  }

  confirm(): void {
    this.#handshake?.resolve();
    this.#handshake = undefined;
  }

  /** Goes to whoever waits for the socket to be ready, or else to the conversation's events. */
  fail(error: SkillcueError): void {
    if (this.#handshake) this.#handshake.reject(error);
    else this.#listener.onProblem(error);
    this.#handshake = undefined;
  }

  /** Returns true if it has just given up on the socket's start. */
  expire(timeoutMs: number): boolean {
    if (!this.#handshake || performance.now() - this.#handshake.startedAt <= timeoutMs) return false;
    this.fail(new SkillcueError('realtime_timeout', `The session was not ready within ${timeoutMs}ms.`));
    return true;
  }

  keepForLater(event: HostEvent): void {
    if (this.waiting.length >= MAX_WAITING_EVENTS) {
      const oldestAudio = this.waiting.findIndex(({ type }) => type === 'input_audio_buffer.append');
      if (oldestAudio >= 0) this.waiting.splice(oldestAudio, 1);
      else
        throw new SkillcueError('realtime_closed', `${MAX_WAITING_EVENTS} events already wait for a socket.`);
    }
    this.waiting.push(event);
  }

  /** Sent even with no settings: the answer shows the session's id and any tools that the host put there. */
  #greet(): void {
    this.#greetingId = newId();
    const session = { ...this.#listener.settings(), type: 'realtime' } as const;
    this.send({ type: 'session.update', event_id: this.#greetingId, session });
    // Only a later socket has anything to restore, and must first learn whether its session is new.
    if (!this.#wasLive) this.#goLive(true);
  }

  #goLive(isNewSession: boolean): void {
    if (this.isLive) return;
    this.isLive = true;
    this.#wasLive = true;
    this.#listener.onLive(isNewSession);
  }

  #receive(frame: string): void {
    const event = isDelta(frame) ? undefined : parseEvent(frame);
    try {
      if (event && this.#greetingId) this.#checkGreeting(event);
      if (event) this.#listener.onEvent(event);
    } catch (cause) {
      const message = `The server's '${event?.type}' event could not be handled.`;
      this.#listener.onProblem(new SkillcueError('realtime_bad_event', message, { cause }));
    }
  }

  #checkGreeting(event: ServerEvent): void {
    if (event.type === 'session.updated') {
      const { id } = event.session;
      const isNewSession = id === undefined || id !== this.#sessionId;
      this.#greetingId = undefined;
      this.#sessionId = id;
      this.#goLive(isNewSession);
    } else if (event.type === 'error') {
      const { event_id, param, message } = event.error;
      if (this.#handshake) this.#handshake.lastError = event.error;
      if (event_id ? event_id !== this.#greetingId : !param?.startsWith('session')) return;
      this.#greetingId = undefined;
      this.fail(
        new SkillcueError('realtime_rejected', `The server refused the session settings: ${message}`),
      );
      this.#goLive(true);
    }
  }
}

function closeError(lastError: ServerError | undefined): SkillcueError {
  // The server's own message quotes part of the key.
  if (lastError?.code === 'invalid_api_key') {
    return new SkillcueError('realtime_unauthorized', 'The server refused the API key.');
  }
  return lastError
    ? new SkillcueError('realtime_rejected', `The server closed the session: ${lastError.message}`)
    : new SkillcueError('realtime_closed', 'The socket closed before the session was ready.');
}
