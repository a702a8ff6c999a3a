// The console imports this too, so it stays off Node.
import { isSafeFilePath } from '../../core/skills/skill-file.js';

export const SKILL_FILE = 'SKILL.md';
/** Starts the name of the folder in which `writeSkills` prepares its files. */
export const STAGING_PREFIX = '.skillcue-writing-';

const LITTER =
  /^(?:\.git|\.hg|\.svn|node_modules|\.venv|__pycache__|__MACOSX|\.DS_Store|\.Trash(?:es)?|Thumbs\.db|desktop\.ini|\._.*|~\$.*|.*~|\..*\.sw[op])$/i;
const SECRET =
  /^(?:\.env(?:\.(?!example$|sample$|template$).*)?|\.envrc|\.npmrc|\.pypirc|\.netrc|\.git-credentials|\.ssh|\.aws|\.skillcue|id_(?:rsa|ecdsa|ed25519)|.*\.(?:env|pem|key|p12|pfx))$/i;

export const isSkillFile = (name: string): boolean => name.toLowerCase() === SKILL_FILE.toLowerCase();

export const isZipName = (name: string): boolean => /\.(?:zip|skill)$/i.test(name);

export const isLitter = (name: string): boolean => LITTER.test(name) || name.startsWith(STAGING_PREFIX);

export const isSecret = (name: string): boolean => SECRET.test(name);

/** Whether loading would bundle a file at this path, given with forward slashes from the skill's folder. */
export function isBundledPath(path: string): boolean {
  return isSafeFilePath(path) && !path.split('/').some((name) => isLitter(name) || isSecret(name));
}

/** Whether a skill's file may be written at this path: loading would bundle it, and it is not the skill itself. */
export function isWritablePath(path: string): boolean {
  return isBundledPath(path) && !isSkillFile(path.split('/')[0] ?? '');
}
