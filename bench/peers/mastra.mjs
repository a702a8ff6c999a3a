import { Agent } from '@mastra/core/agent';
import { SkillsProcessor } from '@mastra/core/processors';
import { LocalSkillSource, Workspace } from '@mastra/core/workspace';
import { SYSTEM_PROMPT, sdkModel } from '../speed/script.mjs';

const OPEN_FILES = 500;

/** Mastra opens every skill at once, and drops those past the system's limit on open files. */
class QueuedSource extends LocalSkillSource {
  #lanes = Array.from({ length: OPEN_FILES }, () => Promise.resolve());

  readFile(path) {
    const read = this.#lanes.shift().then(() => super.readFile(path));
    this.#lanes.push(Promise.allSettled([read]));
    return read;
  }
}

function turnOf(script, options) {
  const agent = new Agent({
    id: 'support',
    name: 'Support',
    instructions: SYSTEM_PROMPT,
    model: sdkModel(script),
    ...options,
  });
  return async (request) => (await agent.generate(request)).text;
}

export const withoutSkills = (script) => turnOf(script, {});

export async function start(dir, script, { bm25 = false, injectCatalog = true, realpath = true }) {
  const skillSource = new QueuedSource({ basePath: dir });
  // The method is optional in a source. With it, every listing asks the disk about every skill.
  if (!realpath) skillSource.realpath = undefined;
  // An agent's own `skills` are read again for each request; a workspace keeps them.
  // Its own tools are off, so the request holds only those for skills.
  const workspace = new Workspace({ skills: ['.'], skillSource, bm25, tools: { enabled: false } });
  const processor = new SkillsProcessor({ workspace, format: 'markdown', injectCatalog });

  return {
    loadCall: (name) => ({ name: 'skill', args: { name } }),
    turn: turnOf(script, { workspace, inputProcessors: [processor] }),
    search: async (query) => (await workspace.skills.search(query)).map(({ skillName }) => skillName),
  };
}
