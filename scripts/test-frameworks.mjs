// Tests each adapter inside its real framework. The frameworks are large, so each has its own install.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';

const root = new URL('../test/frameworks/', import.meta.url);
for (const name of readdirSync(root)) {
  const cwd = new URL(`${name}/`, root);
  if (!existsSync(new URL('package.json', cwd))) continue;
  if (!existsSync(new URL('node_modules/.package-lock.json', cwd))) {
    execSync('npm ci --include=dev --ignore-scripts', { cwd, stdio: 'inherit' });
  }
  execSync('npm test', { cwd, stdio: 'inherit' });
}
