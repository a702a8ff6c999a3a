import { z } from 'zod';

export const revisionSchema = z.object({
  revision: z.int().describe('Counts the writes of the organization.'),
  stamp: z
    .string()
    .describe(
      'Changes with each write that can reach a worker. Random, so a restored database repeats none.',
    ),
});
export type Revision = z.infer<typeof revisionSchema>;

/** What an agent runs on at one moment. Versions and files are named, and fetched apart. */
export const snapshotSchema = z
  .object({
    agent_id: z.string(),
    name: z.string(),
    version: z.int(),
    system_prompt: z.string().describe('With the pinned prompt blocks.'),
    skills: z.array(
      z.object({
        skill_id: z.string(),
        version_id: z.string(),
        tools: z.array(z.string()).describe('Those that the version asks for and the skill is granted.'),
      }),
    ),
  })
  .meta({ id: 'Snapshot' });
export type Snapshot = z.infer<typeof snapshotSchema>;

export const fileTextSchema = z.object({ sha256: z.string(), text: z.string() });
export type FileText = z.infer<typeof fileTextSchema>;
