import type { Client, Rollout, WorkerRecord } from '../../client/index.js';

const MAX_REASONS = 20;

export const WHO_COUNTS =
  'A worker is a process that has called client.agent() with a key of the worker role or higher.';

export interface Subject {
  kind: 'skill' | 'agent';
  id: string;
}

export function readRollout({ workers }: Client, { kind, id }: Subject): Promise<Rollout> {
  return kind === 'skill' ? workers.ofSkill(id) : workers.ofAgent(id);
}

export function reasonLines(workers: WorkerRecord[]): string[] {
  const lagging = workers.filter((worker) => worker.reason !== null);
  const rest = lagging.length > MAX_REASONS ? [`  and ${lagging.length - MAX_REASONS} more`] : [];
  const lines = lagging
    .slice(0, MAX_REASONS)
    .map(({ name, agent_name, reason }) => `  ${name} (${agent_name}): ${reason}`);
  return [...lines, ...rest];
}
