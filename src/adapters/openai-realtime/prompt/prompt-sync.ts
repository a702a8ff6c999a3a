import { countTokens, planRequest } from '../../../core/conversation/plan.js';
import type { Session } from '../../../core/conversation/session.js';
import type { Step } from '../../../core/conversation/step.js';
import { SkillcueError } from '../../../core/errors.js';
import type { ToolSpec } from '../../../core/tools/tool.js';
import { keyOfTool, newId, type Send, type WireTool } from '../wire/client-events.js';
import type { ServerError, ServerSession } from '../wire/server-events.js';
import type { HostSettings } from './host-settings.js';

const MAX_SERVER_ERRORS = 5;

/** The instructions and tools of one `session.update`. */
export interface Prompt {
  readonly step: Step;
  /** The step's tools and the host's. */
  readonly tools: WireTool[];
  readonly handoffCount: number;
  readonly json: string;
}

/** Keeps the server's instructions and tools in line with the conversation, one update at a time. */
export class PromptSync {
  /** What the server is known to have. A response that starts now is made under it. */
  confirmed?: Prompt;
  pending?: { readonly prompt: Prompt; readonly eventId: string; readonly sentAt: number };
  readonly #session: Session;
  readonly #host: HostSettings;
  readonly #send: Send;
  readonly #maxTokens: number;
  /** Set below the estimate of each update that the server refuses. */
  #ceiling = Infinity;
  #serverErrors = 0;
  #retried?: string;
  #hopeless?: string;

  constructor(session: Session, host: HostSettings, send: Send, maxTokens: number) {
    this.#session = session;
    this.#host = host;
    this.#send = send;
    this.#maxTokens = maxTokens;
  }

  applyLimits(): void {
    const hostTokens = countTokens('', this.#host.tools as ToolSpec[]) - countTokens('', []);
    this.#session.limits = { maxTokens: Math.min(this.#ceiling, this.#maxTokens - hostTokens) };
  }

  /** Sends an update, unless the server already has the same. */
  offer(step: Step): void {
    const { instructions } = step;
    const tools = [
      ...step.tools.map((spec): WireTool => ({ type: 'function', ...spec })),
      ...this.#host.tools,
    ];
    const json = JSON.stringify([instructions, tools]);
    const prompt = { step, tools, json, handoffCount: this.#session.state.handoffs.length };
    if (json === this.confirmed?.json) this.confirmed = prompt;
    else if (json !== this.#hopeless) {
      const eventId = newId();
      this.pending = { prompt, eventId, sentAt: performance.now() };
      this.#send({
        type: 'session.update',
        event_id: eventId,
        session: { type: 'realtime', instructions, tools },
      });
    }
  }

  /**
   * `session.updated` does not say whose update it answers, so its content decides.
   * Returns true if the session holds something other than what we sent.
   */
  onUpdated(actual: ServerSession): boolean {
    if (this.pending && matches(this.pending.prompt, actual)) {
      this.confirmed = this.pending.prompt;
      this.#serverErrors = 0;
      this.pending = undefined;
      return false;
    }
    if (this.confirmed && matches(this.confirmed, actual)) return false;
    if (this.confirmed && !sameText(this.confirmed.step.instructions, actual.instructions)) {
      const message = "A session.update replaced the agent's instructions, which were then put back.";
      this.#session.warnOnce('instructions_replaced', `${message} Put yours in its systemPrompt.`);
    }
    this.confirmed = undefined;
    this.#host.adopt(actual.tools ?? []);
    return true;
  }

  isAboutUpdate({ event_id, param }: ServerError): boolean {
    if (!this.pending) return false;
    return event_id ? event_id === this.pending.eventId : /^session\.(instructions|tools)/.test(param ?? '');
  }

  /** Has the next step make the core's next compromise. Returns an error once there is none left. */
  onRefused({ type, code, message }: ServerError): SkillcueError | undefined {
    if (!this.pending) return undefined;
    const { step, json } = this.pending.prompt;
    const session = this.#session;
    this.pending = undefined;
    // The server's own trouble says nothing about the update.
    if ([type, code].includes('server_error') && this.#serverErrors++ < MAX_SERVER_ERRORS) return undefined;
    const isTooLarge = /\btokens\b/.test(message);
    if (!isTooLarge && this.#retried !== json) {
      this.#retried = json;
      return undefined;
    }

    const refusal = `The server refused the instructions and tools: ${message}`;
    const ceiling = this.#ceiling;
    this.#ceiling = countTokens(step.instructions, step.tools) - 1;
    this.applyLimits();
    if (planRequest(session, session.definition, [])) {
      session.warnOnce('provider_limit', `${refusal} A smaller set was sent.`);
      return undefined;
    }
    this.#ceiling = ceiling;
    this.applyLimits();
    this.#hopeless = json;
    return new SkillcueError(isTooLarge ? 'request_too_large' : 'realtime_rejected', refusal);
  }

  reset(): void {
    this.confirmed = undefined;
    this.pending = undefined;
    this.#hopeless = undefined;
    this.#ceiling = Infinity;
  }
}

function matches({ step, tools }: Prompt, actual: ServerSession): boolean {
  const names = (list: WireTool[] = []): string => list.map(keyOfTool).sort().join();
  return names(tools) === names(actual.tools) && sameText(step.instructions, actual.instructions);
}

/** Nothing promises that the echo keeps white space as it was sent. */
function sameText(sent: string, echoed = ''): boolean {
  return sent === echoed || sent.replace(/\s/g, '') === echoed?.replace(/\s/g, '');
}
