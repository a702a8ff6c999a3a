import { type Conversation, sessionOf } from '../../../core/conversation/conversation.js';
import type { Session } from '../../../core/conversation/session.js';
import { SkillcueError } from '../../../core/errors.js';
import { ContextSync } from '../context/context-sync.js';
import { ServerContext } from '../context/server-context.js';
import { HostSettings } from '../prompt/host-settings.js';
import { PromptSync } from '../prompt/prompt-sync.js';
import { checkCount, type RealtimeOptions } from '../realtime-call.js';
import type { HostEvent } from '../wire/client-events.js';
import { Link, type LinkListener } from '../wire/link.js';
import { Floor } from './floor.js';
import { ToolCalls } from './tool-calls.js';
import { Turns } from './turns.js';

type Hooks = Pick<LinkListener, 'onLive' | 'onEvent' | 'onLost'> & { onChange(): void };

/** All that is known of a call. Events change it, and `advance` acts on it. */
export class CallState {
  readonly conversation: Conversation;
  readonly session: Session;
  readonly timeoutMs: number;
  readonly link: Link;
  readonly host: HostSettings;
  readonly prompt: PromptSync;
  readonly context: ServerContext;
  readonly contextSync: ContextSync;
  readonly floor: Floor;
  readonly calls: ToolCalls;
  readonly turns: Turns;
  /** Messages that the host sent through us, until the server confirms them. */
  readonly typed: HostEvent[] = [];
  /** The next step may differ from the last. */
  isStale = true;
  /** After `end_call` or a cold transfer, there is nobody to speak to. */
  hasEnded = false;
  /** How many pieces of work the next step must wait for. */
  waits = 0;
  readonly #onChange: () => void;

  constructor(conversation: Conversation, options: RealtimeOptions, { onChange, ...hooks }: Hooks) {
    const { session: settings = {}, maxTokens = 16_384, timeoutMs = 15_000 } = options;
    const session = sessionOf(conversation);
    this.conversation = conversation;
    this.session = session;
    this.timeoutMs = checkCount('timeoutMs', timeoutMs);
    this.#onChange = onChange;
    this.host = new HostSettings(session);
    this.host.take(settings);
    this.link = new Link({ ...hooks, settings: () => this.host.fields, onProblem: this.report });
    const { send } = this.link;
    this.prompt = new PromptSync(session, this.host, send, checkCount('maxTokens', maxTokens));
    this.context = new ServerContext(send);
    this.contextSync = new ContextSync(session, this.context);
    this.floor = new Floor(send, this.report);
    this.calls = new ToolCalls(onChange);
    this.turns = new Turns(conversation, session, (work) => this.waitFor(work));
  }

  readonly report = (cause: unknown): void => {
    const error = SkillcueError.isInstance(cause)
      ? cause
      : new SkillcueError('realtime_failed', `The call met an error: ${String(cause)}`, { cause });
    this.session.emit({ type: 'error', error });
  };

  waitFor(work: Promise<unknown>): void {
    this.waits++;
    void work.catch(this.report).then(() => {
      this.waits--;
      this.isStale = true;
      this.#onChange();
    });
  }
}
