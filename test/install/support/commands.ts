import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const ROOT = join(import.meta.dirname, '../../..');

/** A user's environment: without the settings of any registry that the developer uses. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('SKILLCUE_')),
);

/** Resolves to the status and all output, whether or not the command succeeds. */
export function attempt(cwd: string, [command, ...args]: string[], { env = {}, input = '' } = {}) {
  const options = { cwd, env: { ...USER_ENV, ...env }, maxBuffer: Infinity };
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end(input || undefined);
  });
}

/** Resolves to the standard output, and rejects with all output if the command fails. */
export async function run(cwd: string, command: string[], env = {}): Promise<string> {
  const { status, stdout, stderr } = await attempt(cwd, command, { env });
  if (status !== 0) throw new Error(`${command.join(' ')} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** A folder outside the repository, so that nothing resolves from its node_modules. Lasts for the suite. */
export function suiteFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'skillcue-install-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
