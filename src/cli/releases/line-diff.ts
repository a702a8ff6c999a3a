const CONTEXT_LINES = 3;
/** The search's memory grows with the square of this. Past it, the changed part is shown as replaced whole. */
const MAX_EDITS = 2000;

/** Unified-diff hunks: `@@` headers, and lines that start with a space, `-` or `+`. */
export function unifiedDiff(before: readonly string[], after: readonly string[]): string[] {
  const marked = markLines(before, after);
  const isShown = (at: number): boolean =>
    marked.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((line) => line[0] !== ' ');

  const hunks: { from: number; to: number; lines: string[] }[] = [];
  let [from, to, isOpen] = [0, 0, false];
  for (const [at, line] of marked.entries()) {
    const shown = isShown(at);
    if (shown && !isOpen) hunks.push({ from, to, lines: [] });
    if (shown) hunks.at(-1)?.lines.push(line);
    isOpen = shown;
    if (line[0] !== '+') from++;
    if (line[0] !== '-') to++;
  }
  return hunks.flatMap(({ from, to, lines }) => {
    const range = (passed: number, without: string): string => {
      const length = lines.filter((line) => line[0] !== without).length;
      return `${length > 0 ? passed + 1 : passed},${length}`;
    };
    return [`@@ -${range(from, '+')} +${range(to, '-')} @@`, ...lines];
  });
}

function markLines(a: readonly string[], b: readonly string[]): string[] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [removed, added] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  return [
    ...mark(' ', a.slice(0, head)),
    ...(shortestEdit(removed, added) ?? [...mark('-', removed), ...mark('+', added)]),
    ...mark(' ', a.slice(a.length - tail)),
  ];
}

function mark(sign: string, lines: readonly string[]): string[] {
  return lines.map((line) => sign + line);
}

/** How far a way through both texts has come: `x` lines of the first, `y` of the second. */
interface Path {
  x: number;
  y: number;
  /** The edit that led here, which equal lines may have followed. */
  sign?: '-' | '+';
  previous?: Path;
}

/** Myers' search: with each further edit, the path that gets furthest on each diagonal `x - y`. */
function shortestEdit(a: readonly string[], b: readonly string[]): string[] | undefined {
  const furthest = new Map<number, Path>();
  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      const [left, above] = [furthest.get(diagonal - 1), furthest.get(diagonal + 1)];
      let path: Path = { x: 0, y: 0 };
      if (left && (!above || left.x >= above.x))
        path = { x: left.x + 1, y: left.y, sign: '-', previous: left };
      else if (above) path = { x: above.x, y: above.y + 1, sign: '+', previous: above };
      while (path.x < a.length && a[path.x] === b[path.y]) {
        path.x++;
        path.y++;
      }
      if (path.x >= a.length && path.y >= b.length) return retrace(path, a, b);
      furthest.set(diagonal, path);
    }
  }
  return undefined;
}

function retrace(end: Path, a: readonly string[], b: readonly string[]): string[] {
  const parts: string[][] = [];
  for (let path: Path | undefined = end; path; path = path.previous) {
    const { x, y } = path.previous ?? { x: 0, y: 0 };
    parts.push(mark(' ', a.slice(path.sign === '-' ? x + 1 : x, path.x)));
    if (path.sign) parts.push([path.sign + (path.sign === '-' ? a[x] : b[y])]);
  }
  return parts.reverse().flat();
}
