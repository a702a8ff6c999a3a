import type { Agent } from '../core/agent/agent.js';
import { SkillcueError } from '../core/errors.js';
import { type ApiCalls, apiCalls } from './api/api-calls.js';
import { Connection } from './api/connection.js';
import { Transport } from './api/transport.js';
import { type ClientOptions, checkOptions } from './client-options.js';
import { DiskCache } from './live/disk-cache.js';
import { type AgentStatus, Follower, type RegistryAgentOptions } from './live/follower.js';
import { Mirror } from './live/mirror.js';
import { WorkerSkills } from './live/worker-skills.js';

export interface Client extends ApiCalls {
  /**
   * A published agent that stays current until `close()`. Call it once, at start-up, and share the agent.
   * `delivery` defaults to `'result'`.
   */
  agent(idOrName: string, options?: RegistryAgentOptions): Promise<Agent>;
  /**
   * Resolves once this client's agents have all that was published before the call. Rejects in an outage, and
   * while there is a skill that this worker cannot build.
   */
  refresh(): Promise<void>;
  /** One entry for each call of `agent()`. */
  status(): AgentStatus[];
  /** Stops following the registry. Agents keep serving their last snapshot. */
  close(): Promise<void>;
}

export function createClient(options: ClientOptions): Client {
  const { url, apiKey, timeoutMs } = checkOptions(options);
  const connection = new Connection(url);
  const transport = new Transport(connection, apiKey, timeoutMs);
  const calls = apiCalls(transport);
  const report = reporter(options);
  const cache = options.cacheDir ? new DiskCache(options.cacheDir, url, apiKey, report) : undefined;
  const closing = new AbortController();
  const followers: Follower[] = [];

  return {
    ...calls,
    async agent(idOrName, agentOptions = {}) {
      const mirror = new Mirror(transport, cache, idOrName);
      const skills = new WorkerSkills(calls.files.read);
      const follower = await Follower.start(
        { transport, mirror, skills, report, closed: closing.signal },
        agentOptions,
      );
      followers.push(follower);
      return follower.agent;
    },
    async refresh() {
      const errors = (await Promise.all(followers.map((follower) => follower.refresh()))).flat();
      if (errors[0]) throw errors.length === 1 ? errors[0] : combine(errors[0].code, errors);
    },
    status: () => followers.map((follower) => follower.status()),
    async close() {
      closing.abort();
      connection.close();
      await Promise.all(followers.map((follower) => follower.settled()));
    },
  };
}

function combine(code: string, errors: SkillcueError[]): SkillcueError {
  const message = [...new Set(errors.map((error) => error.message))].join('\n');
  return new SkillcueError(code, message, { cause: new AggregateError(errors) });
}

/** A listener that throws or rejects must not stop a worker from following the registry. */
function reporter({ onError }: ClientOptions): (error: SkillcueError) => void {
  const warn = (problem: unknown) =>
    process.emitWarning(problem instanceof Error ? problem : String(problem));
  return (error) => void (async () => (onError ?? warn)(error))().catch(warn);
}
