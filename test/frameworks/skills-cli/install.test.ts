import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, test } from 'vitest';
import { folderWith } from '../../files/folders.js';
import { LOGO, REFUNDS, skill, withAgent } from '../../sharing/support.js';

const CLI = fileURLToPath(new URL('node_modules/skills/bin/cli.mjs', import.meta.url));
const GUARD = new URL('only-registry.mjs', import.meta.url).href;

test.runIf(inject('canRun'))(
  '`skills add` installs a public agent, and nothing of a private one',
  async () => {
    const { registry, admin, agentId, ids } = await withAgent(
      REFUNDS,
      skill('long', { description: 'word '.repeat(400) }),
    );
    const project = folderWith();
    const env = { HOME: folderWith(), DO_NOT_TRACK: '1', DISABLE_TELEMETRY: '1', REGISTRY_URL: registry.url };
    const args = ['add', `${registry.url}/public/${agentId}`, '--agent', 'claude-code', '--yes'];
    async function add() {
      const { failed, output } = await new Promise((resolve) => {
        execFile(
          process.execPath,
          ['--import', GUARD, CLI, ...args],
          { cwd: project, env },
          (error, stdout, stderr) => resolve({ failed: error !== null, output: stdout + stderr }),
        );
      });
      expect(output).not.toContain('BLOCKED');
      return failed ? 'failed' : 'installed';
    }
    const installed = (path) => readFileSync(join(project, '.claude/skills', path));

    expect([await add(), readdirSync(project)]).toEqual(['failed', []]);

    await admin.sharing.set(agentId, { public: true });
    expect(await add()).toBe('installed');
    expect(readdirSync(join(project, '.claude/skills'))).toEqual(['long', 'refunds']);
    expect(installed('refunds/SKILL.md').toString()).toContain('Follow refunds.');
    expect(installed('refunds/logo.png')).toEqual(LOGO);
    expect(installed('refunds/references/fees #1 é.md').toString()).toContain('5%');

    await admin.skills.update(ids.refunds, { instructions: 'Refund all.' });
    await admin.skills.publish(ids.refunds);
    expect(await add()).toBe('installed');
    expect(installed('refunds/SKILL.md').toString()).toContain('Refund all.');
  },
);
