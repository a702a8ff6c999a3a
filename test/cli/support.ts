import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { startRegistry } from '../support/registry.js';

export const inRepo = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const SAMPLE_SKILLS = inRepo('examples/sample-agent/skills');
export const SAMPLE_TOOLS = inRepo('examples/sample-agent/tools.mjs');

export function skillFile(name: string, body = `Follow ${name}.`, tools = '') {
  const metadata = tools && `metadata:\n  tools: ${tools}\n`;
  return {
    [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: About ${name}.\n${metadata}---\n${body}\n`,
  };
}

/** A temporary folder in which to run the built CLI. It inherits no variable, so no real key or URL. */
export function workspace(defaults = {}, script = inRepo('dist/cli/main.js')) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillcue-cli-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));

  function start(args: string | string[], env = {}) {
    const words = typeof args === 'string' ? args.split(' ').filter(Boolean) : args;
    const child = spawn(process.execPath, [script, ...words], { cwd: dir, env: { ...defaults, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {});
    const done = once(child, 'close').then(([code]) => ({ code, ...output }));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await done;
    });
    const shows = (text: string) =>
      vi.waitFor(() => expect(output.stdout + output.stderr).toContain(text), { timeout: 50_000 });
    return { child, output, done, shows };
  }
  function run(args: string | string[], env = {}, input = '') {
    const { child, done } = start(args, env);
    child.stdin.end(input);
    return done;
  }
  return {
    dir,
    start,
    run,
    /** Also proves that standard output holds nothing else. */
    json: async (args: string, env = {}) => JSON.parse((await run(`${args} --json`, env)).stdout),
    write(files: Record<string, string | Uint8Array>) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(dir, path)), { recursive: true });
        writeFileSync(join(dir, path), content);
      }
    },
  };
}

/** A workspace whose commands reach a new registry as its admin. */
export async function withRegistry() {
  const registry = await startRegistry();
  onTestFinished(() => registry.close());
  const { admin } = registry;
  return {
    registry,
    admin,
    cli: workspace({ SKILLCUE_URL: registry.url, SKILLCUE_API_KEY: registry.adminKey }),
    as: async (role, name = role) => ({ SKILLCUE_API_KEY: await registry.key(role, name) }),
    draft: (name: string, more = {}) =>
      admin.skills.create({ name, description: `About ${name}.`, instructions: `Follow ${name}.`, ...more }),
    async agent(name: string, skills: { id: string }[]) {
      const refs = skills.map(({ id }) => ({ skill_id: id }));
      const { id } = await admin.agents.create({ name, system_prompt: 'Be kind.', skills: refs });
      return admin.agents.publish(id);
    },
  };
}

/** A failure as a user should meet it: one line on standard error, and nothing else. */
export function expectRefusal(result, message: RegExp, code = 1) {
  expect(result.stderr).toMatch(/^error: .*\n$/);
  expect(result.stderr).toMatch(message);
  expect(result).toMatchObject({ code, stdout: '' });
}
