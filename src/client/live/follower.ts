import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent/agent.js';
import type { AgentOptions } from '../../core/agent/agent-options.js';
import { createLiveAgent, type LiveAgent } from '../../core/agent/live-agent.js';
import { SkillcueError } from '../../core/errors.js';
import { syncRoutes } from '../../protocol/routes/sync-routes.js';
import type { Transport } from '../api/transport.js';
import type { Bundle } from './download.js';
import { isFinal, type Mirror } from './mirror.js';
import type { WorkerSkills } from './worker-skills.js';

/** The system prompt is the registry's. `skills` are added to the registry's own. */
export type RegistryAgentOptions = Omit<AgentOptions, 'systemPrompt'>;

export interface AgentStatus {
  agentId: string;
  name: string;
  /** The number of the agent's version. */
  version: number;
  /** `'stale'`: serving its last snapshot, out of touch with the registry. `'ended'`: deleted, or key revoked. */
  state: 'current' | 'stale' | 'ended';
  /** When the registry last confirmed the snapshot. */
  syncedAt: Date;
  /** 0 while current; otherwise the time since `syncedAt`. */
  staleMs: number;
  /** Why it is stale or ended, then each skill that this worker cannot build. */
  errors: SkillcueError[];
}

export interface FollowerParts {
  transport: Transport;
  mirror: Mirror;
  skills: WorkerSkills;
  report(error: SkillcueError): void;
  /** Aborted when the client closes. */
  closed: AbortSignal;
}

/** Under the idle limit of common proxies. */
const POLL_SECONDS = 25;
/** Between polls, so that a burst of publishes costs a few syncs rather than one each. */
const PAUSE_MS = 100;
const MAX_RETRY_MS = 5000;

/** Keeps one live agent in step with the registry. */
export class Follower {
  readonly #parts: FollowerParts;
  readonly #codeSkills: NonNullable<AgentOptions['skills']>;
  readonly #live: LiveAgent;
  #applied: Bundle;
  #fault: SkillcueError | undefined;
  #buildErrors: SkillcueError[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #nextSync: Promise<void> | undefined;

  static async start(parts: FollowerParts, options: RegistryAgentOptions): Promise<Follower> {
    const outage = await parts.mirror.open();
    const follower = new Follower(parts, options);
    if (outage) await follower.#fail(outage);
    else await parts.mirror.persist();
    void follower.#follow();
    return follower;
  }

  private constructor(parts: FollowerParts, options: RegistryAgentOptions) {
    this.#parts = parts;
    this.#codeSkills = options.skills ?? [];
    this.#applied = parts.mirror.bundle as Bundle;
    this.#live = createLiveAgent({ ...options, delivery: options.delivery ?? 'result', ...this.#content() });
  }

  get agent(): Agent {
    return this.#live.agent;
  }

  status(): AgentStatus {
    const { agent_id, name, version } = this.#applied.snapshot;
    const { syncedAt } = this.#parts.mirror;
    const state = this.#ended ? 'ended' : this.#fault || this.#parts.closed.aborted ? 'stale' : 'current';
    const staleMs = state === 'current' ? 0 : Math.max(0, Date.now() - syncedAt.getTime());
    const errors = [...(this.#fault ? [this.#fault] : []), ...this.#buildErrors];
    return { agentId: agent_id, name, version, state, syncedAt, staleMs, errors };
  }

  /** Syncs, and gives what keeps this worker from having all that was published. A deletion is no such thing. */
  async refresh(): Promise<SkillcueError[]> {
    await this.#sync();
    return this.#fault?.code === 'agent_deleted' ? [] : this.status().errors;
  }

  /** Resolves once no sync or cache write is under way. */
  async settled(): Promise<void> {
    await this.#queue;
  }

  get #ended(): boolean {
    return this.#fault !== undefined && isFinal(this.#fault);
  }

  /** Neither the poll nor the pause keeps the process alive. */
  async #follow(): Promise<void> {
    const { transport, mirror, closed } = this.#parts;
    let retryMs = PAUSE_MS;
    while (!this.#ended && !closed.aborted) {
      const after = this.#fault ? undefined : mirror.stamp;
      try {
        const { stamp } = await transport.call(syncRoutes.revision, {
          query: { after, wait: POLL_SECONDS },
          timeoutMs: transport.timeoutMs + (after ? POLL_SECONDS * 1000 : 0),
          background: true,
        });
        await (stamp === mirror.stamp && !this.#fault ? this.#enqueue(() => this.#confirm()) : this.#sync());
      } catch (error) {
        await this.#enqueue(() => this.#fail(error));
      }
      retryMs = this.#fault ? Math.min(retryMs * 2, MAX_RETRY_MS) : PAUSE_MS;
      await sleep(retryMs * (0.5 + Math.random() / 2), undefined, { ref: false });
    }
  }

  /** One at a time, so that snapshots apply in order. Callers share a sync only if it has not begun. */
  #sync(): Promise<void> {
    this.#nextSync ??= this.#enqueue(async () => {
      this.#nextSync = undefined;
      await this.#parts.mirror.pull();
      this.#fault = undefined;
      this.#apply();
      await this.#parts.mirror.persist();
    });
    return this.#nextSync;
  }

  #enqueue(job: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(() =>
      this.#ended ? undefined : job().catch((error) => this.#fail(error)),
    );
    this.#queue = done;
    return done;
  }

  #apply(): void {
    const bundle = this.#parts.mirror.bundle as Bundle;
    if (bundle === this.#applied) return;
    this.#applied = bundle;
    const known = new Set(this.#buildErrors.map((error) => error.message));
    this.#buildErrors = this.#live.update(this.#content()).map(({ error }) => error);
    for (const error of this.#buildErrors) if (!known.has(error.message)) this.#parts.report(error);
  }

  async #confirm(): Promise<void> {
    if (this.#fault) return;
    this.#parts.mirror.syncedAt = new Date();
    await this.#parts.mirror.persist();
  }

  async #fail(cause: unknown): Promise<void> {
    const error = SkillcueError.isInstance(cause)
      ? cause
      : new SkillcueError('sync_failed', String(cause), { cause });
    const isNews = error.code !== this.#fault?.code && !this.#parts.closed.aborted;
    this.#fault = error;
    if (isFinal(error)) {
      this.#live.close(error);
      await this.#parts.mirror.erase(error);
    }
    if (isNews) this.#parts.report(error);
  }

  #content(): Pick<Required<AgentOptions>, 'systemPrompt' | 'skills'> {
    return {
      systemPrompt: this.#applied.snapshot.system_prompt,
      skills: [...this.#codeSkills, ...this.#parts.skills.of(this.#applied)],
    };
  }
}
