import type { CompiledSkill } from '../skills/compile-skill.js';
import { Postings } from './postings.js';
import { countEach, features } from './terms.js';

/** How close a request is to each skill's name, description and examples, from 0 to 1. */
export type CardIndex = (query: string) => Map<CompiledSkill, number>;

const COUNTER_EXAMPLE_PENALTY = 0.25;

/** TF-IDF cosine, which suits short texts of uneven wording. */
export async function buildCardIndex(skills: readonly CompiledSkill[]): Promise<CardIndex> {
  const postings = new Postings();
  for (const skill of skills)
    await postings.add([skill.name, skill.description, ...skill.examples].flatMap(features));

  const weight = (term: string, count: number): number => (1 + Math.log(count)) * postings.rarity(term);
  const squares = skills.map(() => 0);
  for (const term of postings.terms()) {
    postings.visit(term, (card, count) => {
      squares[card] = (squares[card] ?? 0) + weight(term, count) ** 2;
    });
  }

  function unitVector(text: string): Map<string, number> {
    const weights = [...countEach(features(text))].map(
      ([term, count]) => [term, weight(term, count)] as const,
    );
    const length = Math.sqrt(weights.reduce((sum, [, value]) => sum + value ** 2, 0));
    return new Map(weights.map(([term, value]) => [term, value / length]));
  }

  return (query) => {
    const wanted = unitVector(query);
    const closeness = (text: string): number =>
      [...unitVector(text)].reduce((sum, [term, value]) => sum + value * (wanted.get(term) ?? 0), 0);

    const scores = new Map<CompiledSkill, number>();
    for (const [term, value] of wanted) {
      postings.visit(term, (card, count) => {
        const skill = skills[card] as CompiledSkill;
        scores.set(
          skill,
          (scores.get(skill) ?? 0) + (value * weight(term, count)) / Math.sqrt(squares[card] ?? 1),
        );
      });
    }
    for (const [skill, score] of scores) {
      if (skill.counterExamples.length === 0) continue;
      const support = skill.examples.reduce((best, example) => Math.max(best, closeness(example)), score);
      if (skill.counterExamples.some((text) => closeness(text) > support)) {
        scores.set(skill, score * COUNTER_EXAMPLE_PENALTY);
      }
    }
    return scores;
  };
}
