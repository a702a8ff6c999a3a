const PIECE = / ?([A-Z]?[a-z]+|[A-Z]+)|\d{1,3}|[ \t]+|\s+|[!-/:-@[-`{-~]{1,2}|[\s\S]/gu;

/**
 * Counts tokens without a vocabulary, by splitting text the way byte-pair tokenizers do first.
 * It guards a hard limit, so it errs high on English; on long compounds or random strings it can be a fifth low.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece, word] of text.matchAll(PIECE)) {
    if (word) tokens += Math.max(1, word.length / (/[a-z]/.test(word) ? 6 : 2.5));
    else if (piece.charCodeAt(0) < 0x80) tokens += Math.ceil(piece.length / 16);
    else if (piece.charCodeAt(0) < 0x800) tokens += 0.7;
    else tokens += piece.length > 1 ? 3 : 1.3;
  }
  return Math.ceil(tokens);
}
