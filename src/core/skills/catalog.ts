import { clip } from '../text/clip.js';
import { estimateTokens } from '../text/estimate-tokens.js';
import { lazy, remembered } from '../values.js';
import type { CompiledSkill } from './compile-skill.js';

export type Delivery = 'prompt' | 'result';

/** The skills that the model may choose from. */
export interface Catalog {
  /** In order of name. */
  readonly skills: readonly CompiledSkill[];
  lines(): string;
  tokens(): number;
  /** Whether all the lines are within the budget. */
  fits(): boolean;
  /** A skill's line in a shortlist, where one long description must not crowd out the others. */
  shortLine(skill: CompiledSkill): Line;
}

interface Line {
  readonly text: string;
  readonly tokens: number;
}

const SHORT_DESCRIPTION_LENGTH = 400;

export function createCatalog(
  sortedSkills: readonly CompiledSkill[],
  delivery: Delivery,
  budget = Infinity,
): Catalog {
  const skills = sortedSkills.filter((skill) => !skill.hostOnly);
  const quote = delivery === 'result' ? '`' : '';
  const textOf = (name: string, description: string): string => `- ${quote}${name}${quote}: ${description}`;
  /** With line ends. It stops past `most`, since a library may be hundreds of times the budget. */
  const tokensUpTo = (most: number): number =>
    skills.reduce(
      (sum, { name, description }) =>
        sum > most ? sum : sum + 1 + estimateTokens(textOf(name, description)),
      0,
    );
  return {
    skills,
    lines: lazy(() => skills.map(({ name, description }) => textOf(name, description)).join('\n')),
    tokens: lazy(() => tokensUpTo(Infinity)),
    fits: lazy(() => tokensUpTo(budget) <= budget),
    shortLine: remembered(({ name, description }) => {
      const text = textOf(name, clip(description, SHORT_DESCRIPTION_LENGTH));
      return { text, tokens: 1 + estimateTokens(text) };
    }),
  };
}

/** What a request says of the catalog. */
export interface Listing {
  readonly text: string;
  /** False if the model must search to reach every skill. */
  readonly isComplete: boolean;
}

/** The block that `'result'` delivery adds to the system prompt. */
export function skillsBlock({ text, isComplete }: Listing): string {
  return [
    '## Skills',
    '',
    `When a request matches a skill${isComplete ? ' below' : ''}, first call the \`skill\` tool with its \`name\`, then follow what it returns.`,
    text,
  ].join('\n');
}
