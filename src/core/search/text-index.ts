import { SkillcueError } from '../errors.js';
import type { CompiledSkill } from '../skills/compile-skill.js';
import { readText, sizeInBytes } from '../skills/skill-file.js';
import { Postings } from './postings.js';
import { stems } from './terms.js';

const MAX_SEARCHED_FILE_BYTES = 1024 * 1024;
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** A skill's own text or, with `file`, one of its files. */
export interface TextMatch {
  readonly skill: CompiledSkill;
  readonly file?: string;
  /** From 0 to 1. */
  readonly score: number;
}

export interface TextIndex {
  /** Each skill's best text for these stems. */
  match(wanted: ReadonlySet<string>): Map<CompiledSkill, TextMatch>;
  rarity(stem: string): number;
}

export type OnSearchError = (error: SkillcueError) => void;

/** BM25, which suits long texts. A file is a document of its own, so a large bundle does not dilute a match. */
export async function buildTextIndex(
  skills: readonly CompiledSkill[],
  onError: OnSearchError,
): Promise<TextIndex> {
  const postings = new Postings();
  const documents: Omit<TextMatch, 'score'>[] = [];
  for (const skill of skills) {
    for (const file of [undefined, ...skill.files.keys()]) {
      const text = await textOf(skill, file, onError);
      const heading = file ?? [skill.name, skill.description, ...skill.examples].join('\n');
      documents.push({ skill, file });
      await postings.add(stems(`${heading}\n${text}`));
    }
  }
  const averageLength = postings.lengths.reduce((sum, length) => sum + length, 0) / documents.length;

  return {
    rarity: (stem) => postings.rarity(stem),
    match(wanted) {
      const scores = new Map<number, number>();
      let most = 0;
      for (const stem of wanted) {
        const rarity = postings.rarity(stem);
        most += rarity;
        postings.visit(stem, (document, count) => {
          const length =
            1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (postings.lengths[document] ?? 0)) / averageLength;
          scores.set(
            document,
            (scores.get(document) ?? 0) + (rarity * count) / (count + SATURATION * length),
          );
        });
      }
      const best = new Map<CompiledSkill, TextMatch>();
      for (const [document, sum] of scores) {
        const match = { ...documents[document], score: sum / most } as TextMatch;
        if (match.score > (best.get(match.skill)?.score ?? 0)) best.set(match.skill, match);
      }
      return best;
    },
  };
}

/** Empty for a file that is binary, too large to search, or unreadable. */
export async function textOf(
  skill: CompiledSkill,
  path: string | undefined,
  onError: OnSearchError,
): Promise<string> {
  const file = path === undefined ? undefined : skill.files.get(path);
  if (file === undefined) return skill.instructions;
  if (sizeInBytes(file) > MAX_SEARCHED_FILE_BYTES) return '';
  try {
    return (await readText(file)) ?? '';
  } catch (cause) {
    onError(
      new SkillcueError('file_unreadable', `Search skipped '${path}' of skill '${skill.name}'.`, { cause }),
    );
    return '';
  }
}
