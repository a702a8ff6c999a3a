import { fileURLToPath } from 'node:url';
import { SkillcueError } from '../../core/errors.js';

export function toPath(dir: string | URL): string {
  if (typeof dir === 'string' && dir !== '' && !dir.startsWith('file:')) return dir;
  try {
    return fileURLToPath(dir);
  } catch (cause) {
    throw new SkillcueError('invalid_folder', `Expected a folder's path or file URL, but got "${dir}".`, {
      cause,
    });
  }
}
