import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { zipSync } from 'fflate';
import { onTestFinished } from 'vitest';
import { loadSkills } from '../../src/files/index.js';

/** A temporary folder with these files, removed when the test ends. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'skillcue-files-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export const skillText = (name, body = 'Do it.') =>
  `---\nname: ${name}\ndescription: Load it.\n---\n${body}\n`;

export async function loadText(text, folder = 'refunds') {
  const { skills, problems } = await loadSkills(folderWith({ [`${folder}/SKILL.md`]: text }));
  const messages = (severity) =>
    problems.filter((each) => each.severity === severity).map((each) => each.message);
  return { skill: skills[0], errors: messages('error'), warnings: messages('warning') };
}

/** Loads a skill that has these lines in its front matter, after its name and description. */
export const loadFields = (lines) =>
  loadText(`---\nname: refunds\ndescription: Load it.\n${lines}\n---\nDo it.\n`);

export const listProblems = (root, problems) =>
  problems.map((each) => `${each.severity} ${relative(root, each.path)}`);

/** A loaded skill without its place on the disk, and with its files read. */
export async function contentOf({ path: _, files, ...skill }) {
  const entries = Object.entries(files).map(async ([path, file]) => [path, await file.read()]);
  return { ...skill, files: Object.fromEntries(await Promise.all(entries)) };
}

export function zipOf(files, options = {}) {
  const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: new Date(2026, 0, 1), ...options }));
}
