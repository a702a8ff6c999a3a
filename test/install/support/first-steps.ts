import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { startModelServer } from '../../support/model-server/index.js';
import { ROOT, run, USER_ENV } from './commands.js';

/** What the README installs beside the package. */
export const FIRST_PROGRAM_NEEDS = ['ai', '@ai-sdk/openai'];

/** `--no`: if the command were missing, npx would download a package of that name. */
export const SKILLCUE = ['npx', '--no', '--', 'skillcue'];

/** The compiler and Node's types are the user's own, so they are not part of the measured install. */
export const TSC = [
  ...[process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc')],
  ...['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'],
  ...['--strict', '--module', 'nodenext', '--target', 'es2023'],
];

/** Starts a registry until the test ends, and resolves to its URL. */
async function serve(project: string): Promise<string> {
  const [command, ...args] = [...SKILLCUE, 'serve', '--sample', '--port', '0'];
  // In a group of its own, which a signal reaches as Ctrl-C does.
  const child = spawn(command, args, {
    cwd: project,
    env: USER_ENV,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGINT');
    child.stdout.resume();
    await closed;
  });
  for await (const line of createInterface({ input: child.stdout })) {
    const [url] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (url) return url;
  }
  throw new Error('The registry did not start.');
}

/** What a user does first, in a project that has just installed the package. */
export function itTakesTheFirstSteps(project: string): void {
  it('runs the registry with its console and its sample', async () => {
    const url = await serve(project);
    const page = await (await fetch(`${url}/console/`)).text();
    const typeOf = async (pattern: RegExp) =>
      (await fetch(new URL(page.match(pattern)[1], url))).headers.get('content-type');
    expect(await typeOf(/src="([^"]+\.js)"/)).toContain('javascript');
    expect(await typeOf(/href="([^"]+\.css)"/)).toContain('text/css');
    expect(await run(project, [...SKILLCUE, 'list'])).toContain('refunds');
  });

  it("type-checks and runs the README's first program", async () => {
    const [, program] = readFileSync(join(ROOT, 'README.md'), 'utf8').match(/^```ts\n([\s\S]*?)^```/m);
    writeFileSync(join(project, 'first.ts'), program);
    await run(project, [...TSC, '--skipLibCheck', 'first.ts']);

    const model = await startModelServer();
    model.script.push(
      { calls: [{ id: 'load', name: 'use_skill', args: { skill_name: 'refunds' } }] },
      { calls: [{ id: 'refund', name: 'issue_refund' }] },
      { text: 'Order 17 is refunded.' },
    );
    const env = { OPENAI_BASE_URL: model.baseURL, OPENAI_API_KEY: 'scripted' };
    expect(await run(project, [process.execPath, 'first.js'], env)).toContain('Order 17 is refunded.');
    expect(model.requests.at(-1).results.refund).toContain('refunded');
  });
}
