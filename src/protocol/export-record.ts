import { z } from 'zod';
import { byKey } from '../core/order.js';
import { id } from './fields.js';

/** Where an exported copy of a skill came from. */
export const importBase = z.strictObject({
  version_id: id.describe('The version that was exported.'),
  revision: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .describe("The skill's `revision` at the time."),
  export_id: id.optional().describe('Any random text. It tells two exports of one version apart.'),
});
export type ImportBase = z.infer<typeof importBase>;

/** Lies beside the skills' folders, so loading never sees it. */
export const EXPORT_RECORD_FILE = '.skillcue-export.json';
export const EXPORT_RECORD_BYTES = 16 * 1024 * 1024;

const exportRecord = z.object({ format: z.literal(1), skills: z.record(z.string(), importBase) });

/** Each skill's base by name, or `undefined` if the text is not a record that this release can read. */
export function parseExportRecord(text: string): Map<string, ImportBase> | undefined {
  try {
    return new Map(Object.entries(exportRecord.parse(JSON.parse(text.trim())).skills));
  } catch {
    return undefined;
  }
}

export function formatExportRecord(bases: ReadonlyMap<string, ImportBase>): string {
  const skills = Object.fromEntries([...bases].sort(byKey));
  return `${JSON.stringify({ format: 1, skills }, null, 2)}\n`;
}
