import { SkillcueError } from '../errors.js';
import type { Skill } from '../skills/skill.js';
import { type Agent, agentOf } from './agent.js';
import type { AgentOptions } from './agent-options.js';
import { buildDefinition, DefinitionBuilder } from './definition.js';
import { compileSettings } from './settings.js';
import type { AgentSource } from './source.js';

/** An agent whose prompt and skills can be replaced. Its conversations follow at their next turn. */
export interface LiveAgent {
  readonly agent: Agent;
  /**
   * A skill that cannot be built here stays at its previous version, or is left out, so that it holds up
   * no other skill's correction. Returns the errors.
   */
  update(next: { systemPrompt: string; skills: readonly Skill[] }): SkillcueError[];
  /** Open conversations finish; new ones throw `reason`. */
  close(reason: SkillcueError): void;
}

export function createLiveAgent(options: AgentOptions): LiveAgent {
  const settings = compileSettings(options);
  const source: AgentSource = {
    definition: buildDefinition(settings, options, { live: true }),
    observers: new Set(),
  };
  let serving = new Map((options.skills ?? []).map((skill) => [identity(skill), skill]));

  return {
    agent: agentOf(source),
    update({ systemPrompt, skills }) {
      const builder = new DefinitionBuilder(settings);
      const accepted = new Map<string, Skill>();
      const errors: SkillcueError[] = [];
      const tryToAdd = (skill: Skill): boolean => {
        try {
          builder.add(skill, skill.id ? `the registry's skill ${skill.id}` : 'the skills in code');
          accepted.set(identity(skill), skill);
          return true;
        } catch (error) {
          if (!SkillcueError.isInstance(error)) throw error;
          errors.push(error);
          return false;
        }
      };

      // What already serves goes first, so a newcomer with the same name cannot displace it.
      const isServing = (skill: Skill): boolean => serving.get(identity(skill))?.name === skill.name;
      for (const skill of [...skills.filter(isServing), ...skills.filter((skill) => !isServing(skill))]) {
        const previous = serving.get(identity(skill));
        if (!tryToAdd(skill) && previous) tryToAdd(withoutRevokedTools(previous, skill));
      }
      source.definition = builder.build(systemPrompt, { live: true });
      serving = accepted;
      return errors;
    },
    close(reason) {
      source.closedBy = reason;
    },
  };
}

function identity(skill: Skill): string {
  return skill.id ?? skill.name;
}

function withoutRevokedTools(previous: Skill, next: Skill): Skill {
  return { ...previous, tools: previous.tools?.filter((tool) => next.tools?.includes(tool)) };
}
