import { z } from 'zod';
import { id, timestamp } from './fields.js';

/** What the versions of skills, prompt blocks and agents have in common. */
export const versionHead = z.object({
  id: z.string(),
  number: z.int(),
  name: z.string(),
  note: z.string().nullable(),
  created_by: z.string(),
  created_at: timestamp,
});
export type VersionHead = z.infer<typeof versionHead>;

export const recordHead = z.object({
  id: z.string(),
  name: z.string(),
  dirty: z.boolean(),
  created_at: timestamp,
  updated_at: timestamp,
});

export function recordOf<Version extends z.ZodType>(version: Version) {
  return recordHead.extend({ latest: version, active: z.union([version, z.null()]) });
}

export const activateBody = z.strictObject({ version_id: id });

export const referenceSchema = z
  .object({ agent_id: z.string(), name: z.string(), draft: z.boolean(), active: z.boolean() })
  .meta({ id: 'Reference' });
export type Reference = z.infer<typeof referenceSchema>;
