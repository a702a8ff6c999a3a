import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, run } from './commands.js';

/** Runs `npm pack`, and resolves to the tarball's path. */
export async function packTarball(folder: string): Promise<string> {
  const name = await run(ROOT, ['npm', 'pack', '--silent', '--pack-destination', folder]);
  return join(folder, name.trim());
}

/** Commits the working tree to a new repository, so that edits count before they are committed here. */
export async function gitUrl(folder: string): Promise<string> {
  const repository = join(folder, 'skillcue.git');
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  const git = [
    'git',
    ...settings.flatMap((one) => ['-c', one]),
    '--git-dir',
    repository,
    '--work-tree',
    ROOT,
  ];
  await run(folder, ['git', 'init', '--bare', repository]);
  await run(ROOT, [...git, 'add', '--all']);
  await run(ROOT, [...git, 'commit', '--message', 'The working tree']);
  return `git+${pathToFileURL(repository)}`;
}

export async function install(project: string, ...packages: string[]): Promise<void> {
  await run(project, ['npm', 'install', '--engine-strict', '--no-audit', '--no-fund', ...packages]);
}

export function makeEmptyProject(project: string): void {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
}
