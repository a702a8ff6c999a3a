import { estimateTokens } from '../text/estimate-tokens.js';
import { lazy } from '../values.js';
import type { CompiledSkill } from './compile-skill.js';

export type Delivery = 'prompt' | 'result';

/** The skills that the model may choose from. */
export interface Catalog {
  /** In order of name. */
  readonly skills: readonly CompiledSkill[];
  lines(): string;
  tokens(): number;
}

export function createCatalog(sortedSkills: readonly CompiledSkill[], delivery: Delivery): Catalog {
  const skills = sortedSkills.filter((skill) => !skill.hostOnly);
  const quote = delivery === 'result' ? '`' : '';
  const lines = lazy(() =>
    skills.map(({ name, description }) => `- ${quote}${name}${quote}: ${description}`).join('\n'),
  );
  return {
    skills,
    lines,
    tokens: lazy(() => estimateTokens(lines())),
  };
}

/** The catalog's lines or, where a provider's limit leaves no room for them, the way to find a skill. */
export function catalogText(catalog: Catalog, listed: boolean): string {
  return listed
    ? catalog.lines()
    : 'There are too many to list. Find one with skill_search before you answer.';
}

/** The block that `'result'` delivery adds to the system prompt. */
export function skillsBlock(catalog: Catalog, listed: boolean): string {
  return [
    '## Skills',
    '',
    'When a request matches a skill below, first call the `skill` tool with its `name`, then follow what it returns.',
    catalogText(catalog, listed),
  ].join('\n');
}
