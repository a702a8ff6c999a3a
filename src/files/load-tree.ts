import { dirname } from 'node:path';
import { byName, byPath } from '../core/order.js';
import type { Skill } from '../core/skills/skill.js';
import { decodeText } from '../core/skills/skill-file.js';
import { SKILL_LIMITS } from '../core/skills/skill-limits.js';
import { FOLDER_LIMITS } from './folder-limits.js';
import { withoutNameClashes } from './name-clashes.js';
import { parseSkill } from './parse/parse-skill.js';
import { count, failureAt, invalidSkill, type Problem, type Warn } from './problem.js';
import { SKILL_FILE } from './tree/entries.js';
import type { FileTree } from './tree/file-tree.js';
import { type FoundSkill, findSkillFiles } from './tree/find-skill-files.js';
import { type BundledFile, listBundledFiles } from './tree/list-bundled-files.js';

/** A skill as read from its folder. A list or map that it does not have is empty. */
export interface FolderSkill extends Skill {
  /** Its SKILL.md: the path that was given, joined with the way down from it. */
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

/** Loads the skills under `root`. `problems` may hold some already. */
export async function loadTree(
  tree: FileTree,
  root: string,
  problems: Problem[] = [],
): Promise<LoadSkillsResult> {
  const found: FolderSkill[] = [];
  const skillFiles = await findSkillFiles(tree, root, problems);
  if (skillFiles.length === 0 && problems.length === 0) {
    problems.push({ severity: 'warning', path: root, message: `No ${SKILL_FILE} was found here or below.` });
  }
  for (const file of skillFiles) {
    try {
      found.push(await loadSkill(tree, file, problems));
    } catch (error) {
      problems.push(failureAt(file.path, error));
    }
  }
  const skills = withoutNameClashes(found, problems).sort(byName);
  return { skills, problems: problems.sort(byPath) };
}

async function loadSkill(tree: FileTree, file: FoundSkill, problems: Problem[]): Promise<FolderSkill> {
  const { path } = file;
  const warn: Warn = (message) => problems.push({ severity: 'warning', path, message });
  const parsed = parseSkill(await readSkillFile(tree, path), tree.nameOf(dirname(path)), warn);
  const files = await listBundledFiles(tree, file, problems);
  const sizes = Object.values(files).map(({ size }) => size);
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (sizes.length > SKILL_LIMITS.fileCount || bytes > SKILL_LIMITS.fileBytes) {
    warn(
      `The skill's files number ${count(sizes.length)} and hold ${count(bytes)} bytes. The registry refuses more than ${SKILL_LIMITS.fileCount} files or ${count(SKILL_LIMITS.fileBytes)} bytes.`,
    );
  }
  return { ...parsed, files, path };
}

async function readSkillFile(tree: FileTree, path: string): Promise<string> {
  const stats = await tree.stat(path);
  if (!stats.isFile()) throw invalidSkill('This is not a regular file.');
  if (stats.size > FOLDER_LIMITS.skillFileBytes) {
    throw invalidSkill(
      `The file has ${count(stats.size)} bytes; the limit is ${count(FOLDER_LIMITS.skillFileBytes)}.`,
    );
  }
  const text = decodeText(await tree.readFile(path));
  if (text === undefined) throw invalidSkill('The file is not UTF-8 text, or holds a NUL. Save it as UTF-8.');
  return text;
}
