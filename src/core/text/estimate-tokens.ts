const PIECE = /[ -]?([A-Z]?[a-z]+|[A-Z]+)|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|[ \t]+|\s+|[\s\S]/gu;

/** For each letter from a to z, those that often follow it in English. Tokenizers split words at other pairs. */
const USUAL_FOLLOWERS =
  'bcdgiklmnprstuvwy aeilou acehiklortu adeiosu acdefgilmnpqrstvwxy aefiortuy aehinru aeiort abcdefglmnoprstv - eis adeilostuy abeimops acdefgilnostuvy bcdfgklmnoprstuvw aeiloprstuy u acdegikmnoprstuy acehiklopstu aehilorstuwy abcdeilmnprst aei aehino ct os -'.split(
    ' ',
  );

/** Tokens for one character, up to each code point. A script that tokenizers have not learnt costs one a byte. */
const RATES: readonly (readonly [end: number, tokens: number])[] = [
  [0x036f, 1], // Accented Latin, which also splits its word
  [0x06ff, 0.6], // Greek, Cyrillic, Armenian, Hebrew, Arabic
  [0x07ff, 2],
  [0x08ff, 3],
  [0x0aff, 0.8], // Devanagari to Gujarati
  [0x0b7f, 1.3], // Odia
  [0x0e7f, 0.8], // Tamil to Thai
  [0x0fff, 2], // Lao, Tibetan
  [0x10ff, 0.8], // Myanmar, Georgian
  [0x177f, 3],
  [0x17ff, 0.8], // Khmer
  [0x1dff, 3],
  [0x206f, 1], // Vietnamese, punctuation
  [0x2fff, 2],
  [0x30ff, 1], // Kana
  [0x4dff, 3],
  [0x9fff, 1.3], // Han
  [0xabff, 3],
  [0xd7ff, 1.3], // Hangul
  [0xfdff, 3],
  [0xffff, 1.3], // Full-width forms
  [0x1efff, 4],
  [0x1ffff, 3], // Emoji
  [Infinity, 4],
];

/**
 * Counts tokens without a vocabulary, by splitting text the way byte-pair tokenizers do first.
 * It guards hard limits, so it errs high: on English, by about a sixth beside o200k.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  // Accents are a sign of a language in which fewer words have a token of their own.
  const wordRate = /[à-ž]/.test(text) ? 1.2 : 1;
  for (const [piece, word] of text.matchAll(PIECE)) {
    const code = piece.codePointAt(0) as number;
    if (word) tokens += wordRate * tokensOfWord(word) + (piece.startsWith('-') ? 0.5 : 0);
    else if (code < 0x80) tokens += Math.ceil(piece.length / 16);
    else tokens += RATES.find(([end]) => code <= end)?.[1] as number;
  }
  return Math.ceil(tokens);
}

function tokensOfWord(word: string): number {
  if (!/[a-z]/.test(word)) return Math.max(1, word.length / 2);
  let unusual = 0;
  for (let at = 1; at < word.length; at++) {
    const followers = USUAL_FOLLOWERS[(word.charCodeAt(at - 1) | 0x20) - 0x61] as string;
    if (!followers.includes(word.charAt(at))) unusual++;
  }
  // English words have an odd pair now and then, and seldom end in these vowels.
  const isForeign = word.length > 4 && /[aiou]$/.test(word);
  // Fewer capitalized words have a token of their own.
  return Math.max(1, word.length / (word < 'a' ? 5 : 6.3)) + Math.max(0, unusual - 0.5) + (isForeign ? 1 : 0);
}
