import { SkillcueError } from '../../../core/errors.js';

/** What a standard WebSocket and one from `ws` have in common. */
export interface RealtimeSocket {
  readonly readyState: number;
  send(data: string): void;
  addEventListener(type: SocketEventType, listener: (event: object) => void): void;
  removeEventListener(type: SocketEventType, listener: (event: object) => void): void;
}

type SocketEventType = 'open' | 'message' | 'close' | 'error';

export interface SocketListener {
  onOpen(): void;
  onFrame(frame: string): void;
  onClose(): void;
}

const CONNECTING = 0;
const OPEN = 1;

export function checkSocket(socket: RealtimeSocket): void {
  if (typeof socket?.addEventListener !== 'function' || typeof socket.send !== 'function') {
    throw new SkillcueError('invalid_option', 'Expected a WebSocket: a standard one, or one from `ws`.');
  }
  if (socket.readyState !== CONNECTING && socket.readyState !== OPEN) {
    throw new SkillcueError(
      'realtime_closed',
      'This socket is closed. Attach one that is open or connecting.',
    );
  }
}

/** Returns the way to stop. `onOpen` is the caller's to run for a socket that is open already. */
export function listen(socket: RealtimeSocket, { onOpen, onFrame, onClose }: SocketListener): () => void {
  const onMessage = (event: object): void => {
    if ('data' in event && typeof event.data === 'string') onFrame(event.data);
  };
  const listeners = [
    ['open', onOpen],
    ['message', onMessage],
    ['close', onClose],
  ] as const;
  for (const [type, listener] of listeners) socket.addEventListener(type, listener);
  // `ws` throws an error that nobody hears, so this listener stays. A close always follows.
  socket.addEventListener('error', ignore);
  return () => {
    for (const [type, listener] of listeners) socket.removeEventListener(type, listener);
  };
}

export function isOpen(socket: RealtimeSocket | undefined): socket is RealtimeSocket {
  return socket?.readyState === OPEN;
}

export function ignore(): void {}
