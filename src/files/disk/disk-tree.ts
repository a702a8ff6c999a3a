import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { byName } from '../../core/order.js';
import { isSkillFile } from '../tree/entries.js';
import type { FileTree } from '../tree/file-tree.js';

const SLICE_MS = 10;
let sliceEnd = 0;

/**
 * A trip to the thread pool costs several times more than one of these small calls, and a skill takes
 * three or more. So they are made directly, with a pause for the event loop after each slice of time.
 */
async function directly<Result>(call: () => Result): Promise<Result> {
  if (performance.now() > sliceEnd) {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return call();
}

export function sortedEntries(folder: string): Promise<Dirent[]> {
  return directly(() => readdirSync(folder, { withFileTypes: true }).sort(byName));
}

export const diskTree: FileTree = {
  list: sortedEntries,
  stat: (path) => directly(() => statSync(path)),
  realpath: (path) => directly(() => realpathSync.native(path)),
  // Other files can be of any size, and are read in the middle of a conversation.
  readFile: (path) => (isSkillFile(basename(path)) ? directly(() => readFileSync(path)) : readFile(path)),
  nameOf: (folder) => basename(resolve(folder)),
};
