import { z } from 'zod';
import { id, label, listOf, sha256, text, timestamp } from './fields.js';

export const WORKER_LIMITS = {
  heartbeatMs: { min: 100, default: 10_000, max: 60_000 },
  /** A worker or a stream that is silent for this many heartbeats is taken for gone. */
  missedHeartbeats: 3,
  workersPerKey: 5000,
  /** In one answer. The counts cover all. */
  listed: 500,
  tools: 5000,
  problems: 100,
  messageLength: 500,
  cursorLength: 200,
} as const;

const { min, max } = WORKER_LIMITS.heartbeatMs;
const count = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);

const skillProblem = z.strictObject({
  skill_id: id,
  name: label,
  version: count.describe('The version that the worker cannot run.'),
  serving_version: count.nullable().describe('The one that it runs instead. Null: it leaves the skill out.'),
  code: label,
  message: text(WORKER_LIMITS.messageLength),
});
export type SkillProblem = z.infer<typeof skillProblem>;

export const workerReport = z.strictObject({
  name: label,
  agent_id: id,
  revision: count,
  cursor: text(WORKER_LIMITS.cursorLength),
  digest: sha256,
  tools: listOf(label, WORKER_LIMITS.tools).describe('The names in its skillTools.'),
  problems: listOf(skillProblem, WORKER_LIMITS.problems),
  heartbeat_ms: z.int().min(min).max(max).describe('When the next report is due.'),
  stream_id: id.nullable().describe('When this stream closes, the worker soon stops counting.'),
});
export type WorkerReport = z.infer<typeof workerReport>;

const workerSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    key_name: z.string(),
    preview: z.boolean().describe('It runs latest versions, and is left out of the counts.'),
    agent_id: z.string(),
    agent_name: z.string(),
    revision: z.int().describe("The organization's revision that it last reported."),
    tools: z.array(z.string()),
    state: z
      .enum(['live', 'behind', 'blocked'])
      .describe('behind: the change has not reached it. blocked: it has a version that it cannot run.'),
    reason: z.string().nullable().describe('Why it is not live, as a sentence.'),
    problems: z.array(z.object(skillProblem.shape)),
    started_at: timestamp,
    seen_at: timestamp,
  })
  .meta({ id: 'Worker' });
export type WorkerRecord = z.infer<typeof workerSchema>;

export const rolloutSchema = z
  .object({
    total: z.int().describe('Connected workers, without preview ones.'),
    live: z.int(),
    summary: z.string().describe('For example "Live on 11 of 12 workers".'),
    workers: z.array(workerSchema).describe(`Those that lag come first. At most ${WORKER_LIMITS.listed}.`),
  })
  .meta({ id: 'Rollout' });
export type Rollout = z.infer<typeof rolloutSchema>;
