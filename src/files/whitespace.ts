// Loading drops a body's outer blank lines and makes its line ends `\n`. When a skill that has them
// is written, a note in the front matter records them, so that it loads again as the same text.

const LINE_END = /\r\n|\r|\n/g;
const LINE_ENDS: Record<string, string> = { n: '\n', r: '\r', w: '\r\n' };

export function splitLines(text: string): string[] {
  return text.split(LINE_END);
}

export const isBlank = (line: string): boolean => line.trim() === '';

export const indentOf = (line: string): number => line.length - line.trimStart().length;

export function withoutOuterBlanks(lines: readonly string[]): string[] {
  const hasText = (line: string): boolean => !isBlank(line);
  return lines.slice(Math.max(lines.findIndex(hasText), 0), lines.findLastIndex(hasText) + 1);
}

/** Removes the indentation that all the lines share. */
export function dedent(lines: readonly string[]): string[] {
  const shared = lines.reduce((min, line) => (isBlank(line) ? min : Math.min(min, indentOf(line))), Infinity);
  return lines.map((line) => line.slice(shared));
}

/** The body to write for these instructions, and the note, if one is needed to get them back. */
export function separateWhitespace(instructions: string): { body: string; note?: string } {
  const leading = instructions.slice(0, indentOf(instructions));
  const before = leading.slice(0, Math.max(leading.lastIndexOf('\n'), leading.lastIndexOf('\r')) + 1);
  const trailing = instructions.slice(instructions.trimEnd().length);
  const after = /[\r\n].*/s.exec(trailing)?.[0] ?? '';
  const text = instructions.slice(before.length, instructions.length - after.length);
  const body = splitLines(text).join('\n');
  if (body === instructions) return { body };

  const letters = (text.match(LINE_END) ?? []).map((end) =>
    end === '\r\n' ? 'w' : end === '\r' ? 'r' : 'n',
  );
  const ends = new Set(letters).size === 1 ? letters[0] : letters.join('');
  const note = {
    before: before || undefined,
    after: after || undefined,
    ends: body === text ? undefined : ends,
  };
  return { body, note: JSON.stringify(note) };
}

/** Only ever adds white space, whatever the note says. `undefined` if the note is unreadable. */
export function restoreWhitespace(body: string, note: string): string | undefined {
  try {
    const { before = '', after = '', ends = 'n' } = JSON.parse(note);
    if (!isBlank(before) || !isBlank(after)) return undefined;
    let index = 0;
    return before + body.replace(/\n/g, () => LINE_ENDS[ends[index++ % ends.length]] ?? '\n') + after;
  } catch {
    return undefined;
  }
}
