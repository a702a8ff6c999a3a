import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { SkillcueError } from '../core/errors.js';
import { byName } from '../core/names.js';
import type { Skill } from '../core/skills/skill.js';
import { decodeText } from '../core/skills/skill-file.js';
import { SKILL_LIMITS } from '../core/skills/skill-limits.js';
import { SKILL_FILE } from './disk/entries.js';
import { findSkillFiles } from './disk/find-skill-files.js';
import { type BundledFile, listBundledFiles } from './disk/list-bundled-files.js';
import { toPath } from './disk/to-path.js';
import { FOLDER_LIMITS } from './folder-limits.js';
import { parseSkill } from './parse/parse-skill.js';
import { count, invalidSkill, type Problem, unreadable, type Warn } from './problem.js';

/** A skill as read from its folder. A list or map that it does not have is empty. */
export interface FolderSkill extends Skill {
  /** Its SKILL.md: the `dir` that was given, joined with the way down from it. */
  readonly path: string;
  /** Names, which the agent's `skillTools` binds to code. */
  readonly tools: readonly string[];
  readonly files: Readonly<Record<string, BundledFile>>;
  readonly examples: readonly string[];
  readonly counterExamples: readonly string[];
  readonly metadata: Readonly<Record<string, string>>;
}

export interface LoadSkillsResult {
  /** In order of name. */
  readonly skills: FolderSkill[];
  /** In order of path. */
  readonly problems: Problem[];
}

/**
 * Reads the Agent Skills folders under `dir`, or the one that `dir` is. Whatever is wrong on the disk,
 * a missing `dir` included, comes back in `problems` and does not hide the other skills.
 */
export async function loadSkills(dir: string | URL): Promise<LoadSkillsResult> {
  const root = toPath(dir);
  const problems: Problem[] = [];
  const found: FolderSkill[] = [];
  const paths = await findSkillFiles(root, problems);
  if (paths.length === 0 && problems.length === 0) {
    problems.push({ severity: 'warning', path: root, message: `No ${SKILL_FILE} was found here or below.` });
  }
  for (const path of paths) {
    try {
      found.push(await loadSkill(path, problems));
    } catch (error) {
      const isRefusal = SkillcueError.isInstance(error);
      problems.push(
        isRefusal ? { severity: 'error', path, message: error.message } : unreadable(path, error),
      );
    }
  }
  const skills = withoutNameClashes(found, problems).sort(byName);
  return { skills, problems: problems.sort((a, b) => byName({ name: a.path }, { name: b.path })) };
}

async function loadSkill(path: string, problems: Problem[]): Promise<FolderSkill> {
  const warn: Warn = (message) => problems.push({ severity: 'warning', path, message });
  const parsed = parseSkill(await readSkillFile(path), folderNameOf(path), warn);
  const files = await listBundledFiles(dirname(path), problems);
  const sizes = Object.values(files).map(({ size }) => size);
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (sizes.length > SKILL_LIMITS.fileCount || bytes > SKILL_LIMITS.fileBytes) {
    warn(
      `The skill's files number ${count(sizes.length)} and hold ${count(bytes)} bytes. The registry refuses more than ${SKILL_LIMITS.fileCount} files or ${count(SKILL_LIMITS.fileBytes)} bytes.`,
    );
  }
  return { ...parsed, files, path };
}

async function readSkillFile(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw invalidSkill('This is not a regular file.');
  if (stats.size > FOLDER_LIMITS.skillFileBytes) {
    throw invalidSkill(
      `The file has ${count(stats.size)} bytes; the limit is ${count(FOLDER_LIMITS.skillFileBytes)}.`,
    );
  }
  const text = decodeText(await readFile(path));
  if (text === undefined) throw invalidSkill('The file is not UTF-8 text, or holds a NUL. Save it as UTF-8.');
  return text;
}

/** Picking one of two rivals could put the wrong playbook live, so neither loads. */
function withoutNameClashes(skills: readonly FolderSkill[], problems: Problem[]): FolderSkill[] {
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
  return JSON.stringify({ ...skill, path: folderNameOf(skill.path) });
}

function folderNameOf(skillFile: string): string {
  return basename(resolve(dirname(skillFile)));
}
