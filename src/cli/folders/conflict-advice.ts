import { basename, dirname, resolve } from 'node:path';
import type { Client } from '../../client/index.js';
import type { FolderSkill } from '../../files/index.js';
import { type Context, shortPath } from '../command.js';
import { isZip } from './bases.js';

const OVERRIDE = 'To override it, import with --force.';

/** The export after which an edit of this skill imports without a conflict. */
export async function conflictAdvice(
  { suggest }: Context,
  client: Client,
  source: string,
  { name, path }: FolderSkill,
): Promise<string> {
  const skill = await client.skills.find(name);
  if (!skill) return OVERRIDE;
  const undone = skill.warnings.some(({ code }) => code === 'rolled_back_text');
  const latest = !skill.active || (skill.dirty && !undone);
  const exportedName = (latest ? skill.latest : skill.active)?.name ?? name;
  const flags = ['--skill', exportedName, ...(latest ? ['--latest'] : [])];
  const folder = resolve(dirname(path));
  const command =
    basename(folder) === exportedName && !(await isZip(source))
      ? `"${suggest('export', shortPath(dirname(folder)), ...flags, '--force')}" replaces your copy with the registry's text`
      : `"${suggest('export', 'exported', ...flags)}" gives the registry's text in a new folder`;
  return `${command}: make your edit there, and import that. ${OVERRIDE}`;
}
