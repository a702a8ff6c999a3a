/**
 * What a word processor leaves in pasted text: control codes, soft hyphens, zero-width spaces, marks of
 * direction and its own bullets. Joiners are left alone, since emoji and Persian need them.
 */
export const INVISIBLE =
  /(?![\t\n\r])[\p{Cc}\p{Co}\p{Bidi_Control}\p{Zl}\p{Zp}\u00ad\u200b\u2060-\u2064\ufeff]/gu;

export function showInvisible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
