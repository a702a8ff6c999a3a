// Installs what is missing and compiles what is stale, so that a fresh clone needs nothing first.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isInstallStale, modifiedAt } from './modified.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command) {
  // Standard output belongs to whatever runs next, such as `npm pack --json`.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const compiler = 'node_modules/typescript/bin/tsc';
const calledByInstall = process.env.npm_lifecycle_event === 'prepare';
if (!modifiedAt(compiler) || (isInstallStale('.') && !calledByInstall)) {
  console.error('Installing dependencies…');
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund --dry-run=false --global=false');
}

const stamp = 'dist/.built';
const sources = ['src', 'console'].flatMap((dir) => [
  dir,
  ...readdirSync(dir, { recursive: true }).map((path) => `${dir}/${path}`),
]);
if (['tsconfig.json', ...sources].some((path) => modifiedAt(path) > modifiedAt(stamp))) {
  console.error('Building…');
  rmSync('dist', { recursive: true, force: true });
  run(`node ${compiler}`);
  run('node node_modules/vite/bin/vite.js build console --logLevel warn');
  chmodSync('dist/cli/main.js', 0o755);
  writeFileSync(stamp, '');
}
