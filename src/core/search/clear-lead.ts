import { stemsIn } from './language/words.js';
import type { WordMatch } from './word-ranker.js';

/** A wrong preload misleads the model and a missed one costs only a step, so the bar is high. */
const CLEAR_LEAD = 0.103;
/** What an unrelated skill scores by chance. A small library may have no second to show it. */
const CHANCE_SCORE = 0.06;
const USUAL_WORDS = 4;
const MOST_WORDS = 16;

/** Whether the first skill is far enough ahead to load unasked. Its score alone tells little. */
export function hasClearLead(query: string, [first, second]: readonly WordMatch[]): boolean {
  if (!first || first.isRuledOut) return false;
  // Scores fall as a request gets longer, while each word adds evidence.
  const evidence = (Math.min(stemsIn(query).length, MOST_WORDS) / USUAL_WORDS) ** 0.1;
  return (first.score - Math.max(CHANCE_SCORE, second?.score ?? 0)) * evidence >= CLEAR_LEAD;
}
