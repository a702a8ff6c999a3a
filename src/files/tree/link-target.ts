import { relative, sep } from 'node:path';
import { isBundledPath } from './entries.js';

/**
 * Whether a link may lead here; both paths are real ones. Even a file elsewhere in the skills root is
 * out of bounds, since that root can be a whole project or a home folder.
 */
export function isBundledTarget(skillFolder: string, target: string): boolean {
  return isBundledPath(relative(skillFolder, target).split(sep).join('/'));
}
