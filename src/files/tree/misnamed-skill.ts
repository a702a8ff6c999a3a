import { basename, dirname } from 'node:path';
import { FOLDER_LIMITS } from '../folder-limits.js';
import { foldKey } from '../metadata-keys.js';
import { splitDocument } from '../parse/split-document.js';
import { splitFields } from '../parse/split-fields.js';
import { SKILL_FILE } from './entries.js';
import type { FileTree } from './file-tree.js';

const WRONG_EXTENSION = /^skill\.(?:md\.\w+|txt|markdown)$/i;
const MAY_BE_SKILL = /^(?!readme\b).*\.(?:md|markdown|md\.txt)$|^skills?(?:\.txt)?$/i;
/** Coding agents keep other Markdown with a name and a description in these. */
const OTHER_KINDS = /^(?:agents|commands|rules|prompts|instructions|output-styles|workflows)$/;

/** What to do about a file outside any skill's folder, if it seems meant as a skill. */
export async function adviceOnMisnamed(
  tree: FileTree,
  path: string,
  depth: number,
): Promise<string | undefined> {
  const name = basename(path);
  if (WRONG_EXTENSION.test(name)) return `name it ${SKILL_FILE}`;
  if (!MAY_BE_SKILL.test(name) || (depth > 1 && OTHER_KINDS.test(basename(dirname(path))))) return undefined;
  // A file that cannot be read or parsed gives no sign of being a skill.
  const keys = await readKeys(tree, path).catch((): string[] => []);
  const isWebPage = keys.includes('title') && !keys.includes('name');
  if (!keys.includes('description') || isWebPage) return undefined;
  return `it has a skill's front matter, but a skill is a file named ${SKILL_FILE} in a folder of its own`;
}

async function readKeys(tree: FileTree, path: string): Promise<string[]> {
  const stats = await tree.stat(path);
  if (!stats.isFile() || stats.size > FOLDER_LIMITS.skillFileBytes) return [];
  let isPlain = true;
  const { header } = splitDocument(new TextDecoder().decode(await tree.readFile(path)), () => {
    isPlain = false;
  });
  return isPlain ? splitFields(header, 1, 'top', () => {}).map(({ key }) => foldKey(key)) : [];
}
