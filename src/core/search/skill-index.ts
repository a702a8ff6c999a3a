import { byName } from '../names.js';
import type { CompiledSkill } from '../skills/compile-skill.js';
import { clip } from '../text/clip.js';
import { lazy } from '../values.js';
import { buildCardIndex } from './card-index.js';
import { findPassage } from './passage.js';
import { stems } from './terms.js';
import { buildTextIndex, type OnSearchError, type TextIndex, type TextMatch, textOf } from './text-index.js';

export interface SearchHit {
  readonly name: string;
  readonly description: string;
  /** From 0 to 1. */
  readonly score: number;
  /** The text that matched best. */
  readonly passage: string;
  /** Set when the passage is from one of the skill's files. */
  readonly file?: string;
  /** Set when the passage is from a file or the instructions; 1-based and inclusive. */
  readonly startLine?: number;
  readonly endLine?: number;
}

interface SearchOptions {
  readonly limit: number;
  readonly names?: ReadonlySet<string>;
  readonly onError: OnSearchError;
}

export interface RankOptions {
  readonly limit: number;
  /** Ranks as if the skill lacked this example or counter-example. */
  readonly withoutExample?: { readonly skill: string; readonly text: string };
}

export interface Ranking {
  /** Best first. */
  readonly ranked: readonly { readonly skill: CompiledSkill; readonly score: number }[];
  /** The one skill that the words clearly call for, if any. */
  readonly clear?: CompiledSkill;
}

export interface SkillIndex {
  rank(query: string, options: RankOptions): Promise<Ranking>;
  search(query: string, options: SearchOptions): Promise<SearchHit[]>;
  /** The one skill that a user's words clearly call for, if any. It reads no files. */
  pickClearly(userText: string): Promise<CompiledSkill | undefined>;
}

const MAX_QUERY_LENGTH = 2000;
const TEXT_SHARE = 0.4;
/** Below this, a card shares only stray pieces of words with the query. */
const STRAY_CARD_SCORE = 0.1;
/** A wrong preload misleads the model and a missed one costs only a step, so the bar is high. */
const CLEAR_SCORE = 0.2;
const CLEAR_LEAD = 2;

/** Nothing is indexed, and no file is read, until the first search. */
export function createSkillIndex(skills: readonly CompiledSkill[]): SkillIndex {
  const cardIndex = lazy(() => buildCardIndex(skills));
  let textIndex: Promise<TextIndex> | undefined;

  return {
    async search(fullQuery, { limit, names, onError }) {
      const query = clip(fullQuery, MAX_QUERY_LENGTH);
      textIndex ??= buildTextIndex(skills, onError);
      const [cards, texts] = await Promise.all([cardIndex(), textIndex]);
      const wanted = new Set(stems(query));
      const cardScores = cards(query);
      const matches = texts.match(wanted);
      const weights = new Map([...wanted].map((stem) => [stem, texts.rarity(stem)]));

      const ranked = [...new Set([...cardScores.keys(), ...matches.keys()])]
        .filter((skill) => !names || names.has(skill.name))
        .filter((skill) => matches.has(skill) || (cardScores.get(skill) ?? 0) >= STRAY_CARD_SCORE)
        .map((skill) => ({
          skill,
          score:
            (1 - TEXT_SHARE) * (cardScores.get(skill) ?? 0) + TEXT_SHARE * (matches.get(skill)?.score ?? 0),
        }))
        .sort((a, b) => b.score - a.score || byName(a.skill, b.skill));

      return Promise.all(
        ranked.slice(0, limit).map(async ({ skill, score }) => ({
          name: skill.name,
          description: skill.description,
          score,
          ...(await locate(skill, matches.get(skill), weights, onError)),
        })),
      );
    },

    async rank(query, { limit, withoutExample: without }) {
      const less = (texts: readonly string[]) => texts.filter((text) => text !== without?.text);
      const cards = without
        ? await buildCardIndex(
            skills.map((skill) =>
              skill.name === without.skill
                ? { ...skill, examples: less(skill.examples), counterExamples: less(skill.counterExamples) }
                : skill,
            ),
          )
        : await cardIndex();
      const ranked = [...cards(query)]
        .map(([skill, score]) => ({ skill, score }))
        .sort((a, b) => b.score - a.score);
      const [best, second] = ranked;
      const isClear = best && best.score >= Math.max(CLEAR_SCORE, CLEAR_LEAD * (second?.score ?? 0));
      return { ranked: ranked.slice(0, limit), clear: isClear ? best.skill : undefined };
    },

    async pickClearly(userText) {
      const scores = (await cardIndex())(clip(userText, MAX_QUERY_LENGTH));
      const [best, second] = [...scores].sort(([, a], [, b]) => b - a);
      return best && best[1] >= Math.max(CLEAR_SCORE, CLEAR_LEAD * (second?.[1] ?? 0)) ? best[0] : undefined;
    },
  };
}

async function locate(
  skill: CompiledSkill,
  match: TextMatch | undefined,
  weights: ReadonlyMap<string, number>,
  onError: OnSearchError,
): Promise<Pick<SearchHit, 'passage' | 'file' | 'startLine' | 'endLine'>> {
  const inText = match && findPassage(await textOf(skill, match.file, onError), weights);
  const onCard = findPassage([skill.description, ...skill.examples].join('\n'), weights);
  const file = match?.file === undefined ? {} : { file: match.file };
  if (inText && inText.weight >= (onCard?.weight ?? 0)) {
    return { passage: inText.text, ...file, startLine: inText.startLine, endLine: inText.endLine };
  }
  // With no passage anywhere, it was a name that matched: the file's, if there is one.
  return onCard ? { passage: onCard.text } : { passage: clip(skill.description, 300), ...file };
}
