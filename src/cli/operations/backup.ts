import { backUp } from '../../server/backup/back-up.js';
import { checkBackup, type RestoredOrganization, restore } from '../../server/backup/restore.js';
import type { BackupSummary } from '../../server/backup/summary.js';
import type { Context } from '../command.js';
import { chooseDatabase } from '../local/choose-database.js';
import { prepareDataDir } from '../local/data-dir.js';
import { counted, formatTime } from '../terminal/format.js';
import { type Line, type Report, warningLine } from '../terminal/terminal.js';

export async function backup(
  { dataDir }: Context,
  file: string,
  options: { force?: boolean },
): Promise<Report> {
  const database = chooseDatabase(dataDir);
  const summary = await backUp(database, file, options);
  return {
    json: { file, ...summary },
    lines: [
      `Backed up ${database.name} to ${file}: ${contentOf(summary)}.`,
      'Keep it private: it holds drafts, conversations and the secrets of webhook tools.',
    ],
  };
}

export async function restoreBackup(
  context: Context,
  file: string,
  options: { force?: boolean; check?: boolean },
): Promise<Report> {
  if (options.check) {
    const summary = await checkBackup(file);
    return {
      json: { file, ...summary },
      lines: [`${file} is a whole backup of ${formatTime(summary.created_at)}: ${contentOf(summary)}.`],
    };
  }
  const database = chooseDatabase(context.dataDir);
  const summary = await restore(database, file, options);
  if (database.dataDir) prepareDataDir(database.dataDir);
  return {
    json: { file, ...summary },
    lines: [
      `Restored the backup of ${formatTime(summary.created_at)} to ${database.name}: ${contentOf(summary)}.`,
      `Only keys that are in the backup work now. For a new admin key: ${context.suggest('keys', 'recover', '--save')}`,
      ...summary.organizations.flatMap((organization) => accessLines(context, organization)),
    ],
  };
}

function contentOf({ rows: { organizations = 0, versions = 0, audit_entries = 0 } }: BackupSummary): string {
  return `${counted(organizations, 'organization')}, ${counted(versions, 'version')}, ${counted(audit_entries, 'audited change')}`;
}

function accessLines(
  { suggest }: Context,
  { name, still_revoked, has_admin_key, public_agents }: RestoredOrganization,
): Line[] {
  const lines: Line[] = [];
  if (still_revoked.length > 0)
    lines.push(`In "${name}", these keys stay revoked: ${still_revoked.join(', ')}.`);
  if (public_agents.length > 0)
    lines.push(`In "${name}", anyone can download the skills of: ${public_agents.join(', ')}.`);
  if (!has_admin_key)
    lines.push(
      warningLine(`"${name}" has no valid admin key. Run: ${suggest('keys', 'recover', '--org', name)}`),
    );
  return lines;
}
