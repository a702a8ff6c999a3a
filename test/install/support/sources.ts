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

/** Makes an empty project, and installs into it as the README says. */
export async function installInto(project: string, source: string): Promise<void> {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  const flags = ['--engine-strict', '--no-audit', '--no-fund'];
  await run(project, ['npm', 'install', ...flags, source, 'ai', '@ai-sdk/openai']);
}
