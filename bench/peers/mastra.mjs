import { Agent } from '@mastra/core/agent';
import { SkillsProcessor } from '@mastra/core/processors';
import { LocalSkillSource, Workspace } from '@mastra/core/workspace';
import { SYSTEM_PROMPT, sdkModel } from '../speed/script.mjs';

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
  const skillSource = new LocalSkillSource({ basePath: dir });
  // The method is optional in a source. With it, every listing asks the disk about every skill.
  if (!realpath) skillSource.realpath = undefined;
  // An agent's own `skills` are read again for each request; a workspace keeps them.
  // It gets no filesystem, which would add file tools to the request.
  const workspace = new Workspace({ skills: ['.'], skillSource, bm25 });
  const processor = new SkillsProcessor({ workspace, format: 'markdown', injectCatalog });

  return {
    loadCall: (name) => ({ name: 'skill', args: { name } }),
    turn: turnOf(script, { workspace, inputProcessors: [processor] }),
    search: async (query) => (await workspace.skills.search(query)).map(({ skillName }) => skillName),
  };
}
