import { stemmer } from 'stemmer';

/** Scripts that are written without spaces, and so are matched by pairs of characters. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}';
const WORD = new RegExp(`([${UNSPACED}]+)|[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]+`, 'gv');
const MAX_WORD_LENGTH = 40;

const STOP_WORDS = new Set(
  `a an and are as at be but by can could d do does for from had has have i if in is it its ll m me my of on or
  our please re s so t that the their them then there these they this to us ve was we were will with would you
  your`.split(/\s+/),
);

/** Lower-case words without accents, in order. */
export function words(text: string): string[] {
  const folded = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
  const found: string[] = [];
  for (const [word, unspaced] of folded.matchAll(WORD)) {
    const characters = unspaced ? [...unspaced] : [];
    if (characters.length < 2) found.push(word.slice(0, MAX_WORD_LENGTH));
    for (let index = 1; index < characters.length; index++)
      found.push(`${characters[index - 1]}${characters[index]}`);
  }
  return found;
}

/** Stemming is most of the cost of indexing, and most words recur. */
const knownStems = new Map<string, string>();
const MAX_KNOWN_STEMS = 50_000;

function stemOf(word: string): string {
  if (knownStems.size > MAX_KNOWN_STEMS) knownStems.clear();
  const stem = knownStems.get(word) ?? stemmer(word);
  knownStems.set(word, stem);
  return stem;
}

/** The stems of the words that carry meaning. */
export function stems(text: string): string[] {
  return words(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemOf);
}

/** Stems, neighbouring pairs of them, and pieces of words, which survive typos and compounds. */
export function features(text: string): string[] {
  const all = words(text);
  const stemmed = all.map(stemOf);
  const pairs = stemmed.slice(1).map((stem, index) => `${stemmed[index]} ${stem}`);
  const pieces = all
    .filter((word) => !STOP_WORDS.has(word))
    .flatMap((word) =>
      Array.from({ length: word.length - 1 }, (_, start) => `#${`^${word}$`.slice(start, start + 4)}`),
    );
  return [...stemmed.filter((_, index) => !STOP_WORDS.has(all[index] ?? '')), ...pairs, ...pieces];
}

export function countEach(terms: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}
