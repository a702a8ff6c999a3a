import type { Dirent } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { byName } from '../../core/names.js';
import type { FileTree } from '../tree/file-tree.js';

export async function sortedEntries(folder: string): Promise<Dirent[]> {
  return (await readdir(folder, { withFileTypes: true })).sort(byName);
}

export const diskTree: FileTree = {
  list: sortedEntries,
  stat,
  realpath,
  readFile,
  nameOf: (folder) => basename(resolve(folder)),
};
