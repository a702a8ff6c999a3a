import { basename, dirname } from 'node:path';
import type { FolderSkill } from './load-tree.js';
import type { Problem } from './problem.js';

/** Picking one of two rivals could put the wrong playbook live, so neither loads. */
export function withoutNameClashes(skills: readonly FolderSkill[], problems: Problem[]): FolderSkill[] {
  const groups = new Map<string, [FolderSkill, ...FolderSkill[]]>();
  for (const skill of skills) {
    const group = groups.get(skill.name);
    if (group) group.push(skill);
    else groups.set(skill.name, [skill]);
  }
  return [...groups.values()].flatMap(([first, ...others]) => {
    const rival = others.find((other) => fingerprint(other) !== fingerprint(first));
    if (!rival) {
      for (const { path } of others) {
        problems.push({
          severity: 'warning',
          path,
          message: `This is a copy of ${first.path}, which is loaded instead.`,
        });
      }
      return [first];
    }
    for (const skill of [first, ...others]) {
      const message = `The name "${skill.name}" is also used by ${(skill === first ? rival : first).path}, so neither is loaded. Rename or remove one.`;
      problems.push({ severity: 'error', path: skill.path, message });
    }
    return [];
  });
}

/** Equal for the copies that installers put in both `.agents/skills` and `.claude/skills`. */
function fingerprint(skill: FolderSkill): string {
  return JSON.stringify({ ...skill, path: basename(dirname(skill.path)) });
}
