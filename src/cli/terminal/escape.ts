/** Control characters but the tab, and those that reorder or break a line. */
const UNSAFE = /(?!\t)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r' };

/** Text that a terminal shows on one line and does not obey. The escapes are JSON's, so JSON stays valid. */
export function escapeLine(text: string): string {
  return text.replace(
    UNSAFE,
    (char) => SHORT[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function splitLines(text: string): string[] {
  return text.split(/\r?\n/);
}

/** Like `escapeLine`, but line breaks stay. */
export function escapeText(text: string): string {
  return splitLines(text).map(escapeLine).join('\n');
}
