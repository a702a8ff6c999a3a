import type { Skill } from '../skills/skill.js';
import { failed } from '../tools/results.js';
import type { Tool } from '../tools/tool.js';

/** A tool that does nothing for each that the skills name, so that an agent can be built without their code. */
export function standInTools(skills: readonly Skill[]): Tool[] {
  const names = new Set(skills.flatMap(({ tools = [] }) => tools.filter((tool) => typeof tool === 'string')));
  return Array.from(names, (name) => ({
    name,
    description: "A stand-in. The worker's code describes this tool.",
    parameters: { type: 'object', properties: {} },
    handler: () => failed(`Tool '${name}' is a stand-in, so nothing was done.`),
  }));
}
