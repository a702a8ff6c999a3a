import { stemmer } from 'stemmer';
import { splitWords } from './split-words.js';
import { hashOf, mix, SEED, type Term } from './term.js';
import { BASE_FORMS, COMMON_WORDS, NUMBER_WORDS, SMALL_TALK } from './word-lists.js';

export interface Word {
  /** In lower case, without accents. */
  readonly text: string;
  readonly stem: Term;
  readonly isCommon: boolean;
  readonly isNumber: boolean;
  /** Filled in when first needed: most words occur only in instructions, where pieces are not used. */
  pieces?: readonly Term[];
}

interface Chunk {
  readonly text: string;
  readonly words: readonly Word[];
}

/** Folding and stemming are most of the cost of indexing, and most words recur. A newcomer takes its slot. */
const KNOWN_CHUNKS = 2 ** 16;
const MAX_KNOWN_LENGTH = 24;
let known: (Chunk | undefined)[] | undefined;

/** Calls `visit` with each word, and the offset of the run of letters that holds it. */
export function eachWord(text: string, visit: (word: Word, offset: number) => void): void {
  known ??= new Array(KNOWN_CHUNKS);
  for (let end = 0; end < text.length; end++) {
    const start = end;
    let hash = SEED;
    for (; end < text.length && mayBeInWord(text.charCodeAt(end)); end++)
      hash = mix(hash, text.charCodeAt(end));
    if (end === start) continue;

    const slot = (hash >>> 8) % KNOWN_CHUNKS;
    let chunk = known[slot];
    if (chunk?.text.length !== end - start || !text.startsWith(chunk.text, start)) {
      chunk = chunkOf(text.slice(start, end));
      if (end - start <= MAX_KNOWN_LENGTH) known[slot] = chunk;
    }
    for (const word of chunk.words) visit(word, start);
  }
}

export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  eachWord(text, (word) => words.push(word));
  return words;
}

/** The stems of the words that carry meaning. */
export function stemsIn(text: string): Term[] {
  return wordsOf(text).flatMap((word) => (word.isCommon ? [] : word.stem));
}

/** False for greetings, short answers, numbers and codes, which say nothing of what the user wants. */
export function mayBeRequest(text: string): boolean {
  return wordsOf(text).some((word) => !word.isCommon && !word.isNumber && !/^[a-z]$|\d/.test(word.text));
}

/** An ASCII letter, digit or apostrophe, or anything beyond ASCII but CJK stops. `splitWords` sorts it out. */
function mayBeInWord(code: number): boolean {
  if (code > 0x7f) return code !== 0x3001 && code !== 0x3002 && code !== 0xff0c;
  const lower = code | 0x20;
  return (lower >= 0x61 && lower <= 0x7a) || (code >= 0x30 && code <= 0x39) || code === 0x27;
}

function chunkOf(slice: string): Chunk {
  // A slice would keep the whole text that it came from alive.
  const text = slice.length > MAX_KNOWN_LENGTH ? slice : [...slice].join('');
  return { text, words: splitWords(text).map(wordOf) };
}

export function wordOf(text: string): Word {
  const base = BASE_FORMS.get(text) ?? text;
  const stem = /^[a-z]+$/.test(base) ? stemmer(base) : base;
  return {
    text,
    stem: hashOf(stem),
    isCommon: COMMON_WORDS.has(base) || SMALL_TALK.has(base),
    isNumber: /^\p{N}+$/u.test(base) || NUMBER_WORDS.has(base),
    pieces: undefined,
  };
}
