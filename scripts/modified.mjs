import { statSync } from 'node:fs';
import { join } from 'node:path';

/** npm writes the lock file a moment after it has installed. */
const SLACK_MS = 5000;

/** 0 for a file that is not there. */
export const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether the folder's packages are missing, or older than its lock file. */
export function isInstallStale(folder) {
  const installedAt = modifiedAt(join(folder, 'node_modules/.package-lock.json'));
  return modifiedAt(join(folder, 'package-lock.json')) > installedAt + SLACK_MS;
}
