import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { type Agent, tool } from '../../src/core/index.js';

export const eventually = <Result>(check: () => Result) =>
  vi.waitFor(check, { timeout: 45_000, interval: 20 });

/** What a new conversation gets when it loads the skill. */
export const playbook = (agent: Agent, name = 'refunds') =>
  agent.conversation().step().call('skill', { name });

export const serves = (agent: Agent, text: string, name?: string) =>
  eventually(async () => expect(await playbook(agent, name)).toContain(text));

export const toolNamed = (name: string) => tool({ name, description: 'Does it.', handler: () => 'done' });

export const filesIn = async (dir: string) =>
  (await readdir(dir, { recursive: true }))
    .filter((path) => path.includes('.'))
    .map((path) => join(dir, path));
