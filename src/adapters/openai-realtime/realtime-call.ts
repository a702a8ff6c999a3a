import { SkillcueError } from '../../core/errors.js';

/** Any event of the Realtime API. */
export interface RealtimeEvent {
  readonly type: string;
  readonly [field: string]: unknown;
}

export interface RealtimeOptions {
  /** Your own fields of `session.update`, such as `audio` and `tools`. `instructions` come from the agent. */
  readonly session?: object;
  /** The model's limit on instructions plus tools. Default 16,384. */
  readonly maxTokens?: number;
  /** How long the server may take to connect or to answer a request. Default 15,000. */
  readonly timeoutMs?: number;
}

/** A conversation on a Realtime session. It stays the same through reconnects. */
export interface RealtimeCall {
  /**
   * Sends a client event. `response.create` waits until the server has this turn's playbooks and no other
   * response is running. While there is no socket, events wait for the next; after `close` they are dropped.
   */
  send<Event extends { readonly type: string }>(event: Event): void;
  /** For calls without the server's voice detection: say when the user has the floor, and nobody talks over them. */
  setUserSpeaking(isSpeaking: boolean): void;
  /** Lets go of the socket, and closes it if Skillcue opened it. Running tools finish. */
  close(): void;
}

/** The longest delay that a timer takes. */
const MAX_OPTION = 2 ** 31 - 1;

export function checkCount(option: string, value: number, least = 1): number {
  if (Number.isInteger(value) && value >= least && value <= MAX_OPTION) return value;
  throw new SkillcueError(
    'invalid_option',
    `${option} must be a whole number from ${least} to ${MAX_OPTION}.`,
  );
}
