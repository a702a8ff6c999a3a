import { accessSync, constants, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SkillcueError } from '../../core/errors.js';
import { reasonOf } from '../../files/problem.js';
import { SAVED_ACCESS_FILE } from './saved-access.js';

/** Creates the folder, and keeps its database and key out of git. */
export function prepareDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
    const names = readdirSync(dataDir);
    if (names.includes('.gitignore')) return;
    const isOurs = names.every((name) => name.startsWith('skillcue.db') || name === SAVED_ACCESS_FILE);
    writeFileSync(join(dataDir, '.gitignore'), isOurs ? '*\n' : `/skillcue.db*\n/${SAVED_ACCESS_FILE}*\n`);
  } catch (cause) {
    const isFile = (cause as NodeJS.ErrnoException).code === 'EEXIST';
    const message = `Cannot write to the data folder ${dataDir}: ${isFile ? 'it is a file' : reasonOf(cause)}. Choose another with --data.`;
    throw new SkillcueError('data_dir_unwritable', message, { cause });
  }
}
