import type { RealtimeTransportLayer } from '@openai/agents/realtime';
import type { RealtimeSocket } from '../../openai-realtime/wire/socket.js';

const OPEN = 1;
const CLOSED = 3;

/** An event of either side, with the fields that the bridge reads. */
export interface WireEvent {
  readonly type: string;
  readonly session?: { readonly instructions?: string };
  readonly item?: { readonly call_id?: string; readonly output?: string };
  readonly response?: { readonly id?: string };
}

/** One of the framework's transports, as the socket that the Realtime adapter takes. */
export class TransportSocket extends EventTarget implements RealtimeSocket {
  readonly #transport: RealtimeTransportLayer;
  readonly #send: (event: WireEvent) => void;

  constructor(transport: RealtimeTransportLayer, send: (event: WireEvent) => void) {
    super();
    this.#transport = transport;
    this.#send = send;
  }

  get readyState(): number {
    return this.#transport.status === 'connected' ? OPEN : CLOSED;
  }

  send(frame: string): void {
    this.#send(JSON.parse(frame));
  }

  receive(event: WireEvent): void {
    this.dispatchEvent(new MessageEvent('message', { data: JSON.stringify(event) }));
  }
}
