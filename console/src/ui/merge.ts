import { changedRuns, linesOf } from './diff-lines';

export type Side = 'mine' | 'theirs';
type Versions<Value> = Record<Side | 'base', Value>;

interface Merged<Value> {
  value: Value;
  /** Whether both changed the same part, for which `prefer` decided. */
  clashed: boolean;
}

/** Keeps the changes of both sides: by line in a text, by entry in a list. */
export function merge(versions: Versions<unknown>, prefer: Side): Merged<unknown> {
  const sides = [versions.base, versions.mine, versions.theirs];
  if (sides.every((side) => typeof side === 'string')) return mergeText(versions as Versions<string>, prefer);
  if (sides.every(Array.isArray))
    return { value: mergeList(versions as Versions<unknown[]>), clashed: false };
  return { value: versions[prefer], clashed: true };
}

function mergeList({ base, mine, theirs }: Versions<unknown[]>): unknown[] {
  const within = (list: unknown[]) => {
    const keys = new Set(list.map((entry) => JSON.stringify(entry)));
    return (entry: unknown) => keys.has(JSON.stringify(entry));
  };
  const [inBase, inMine, inTheirs] = [within(base), within(mine), within(theirs)];
  return [
    ...theirs.filter((entry) => inMine(entry) || !inBase(entry)),
    ...mine.filter((entry) => !inBase(entry) && !inTheirs(entry)),
  ];
}

/** Whole lines of the base, and what one side has in their place. */
interface Patch {
  side: Side;
  from: number;
  to: number;
  text: string;
}

function mergeText(versions: Versions<string>, prefer: Side): Merged<string> {
  const base = linesOf(versions.base);
  const patchesOf = (side: Side): Patch[] => {
    const lines = linesOf(versions[side]);
    return changedRuns(base, lines).map(({ fromA, toA, fromB, toB }) => ({
      side,
      from: fromA,
      to: toA,
      text: lines.slice(fromB, toB).join(''),
    }));
  };
  const patches = [...patchesOf('theirs'), ...patchesOf('mine')].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );

  let value = '';
  let position = 0;
  let clashed = false;
  for (const { from, to, group } of overlapping(patches)) {
    const [mine, theirs] = (['mine', 'theirs'] as const).map((side) =>
      apply(
        base,
        from,
        to,
        group.filter((patch) => patch.side === side),
      ),
    );
    const isShared = group.some(({ side }) => side !== group[0]?.side);
    clashed ||= isShared && mine !== theirs;
    value +=
      base.slice(position, from).join('') + { mine, theirs }[isShared ? prefer : (group[0] as Patch).side];
    position = to;
  }
  return { value: (value + base.slice(position).join('')).replace(/\n$/, ''), clashed };
}

function overlapping(patches: Patch[]) {
  const groups: { from: number; to: number; group: Patch[] }[] = [];
  for (const patch of patches) {
    const last = groups.at(-1);
    const isRepeat = last?.group.some(
      ({ from, to, text }) => from === patch.from && to === patch.to && text === patch.text,
    );
    if (last && (patch.from < last.to || isRepeat)) {
      last.group.push(patch);
      last.to = Math.max(last.to, patch.to);
    } else groups.push({ from: patch.from, to: patch.to, group: [patch] });
  }
  return groups;
}

function apply(base: string[], from: number, to: number, patches: Patch[]): string {
  const pieces = patches.map(
    (patch, index) => base.slice(patches[index - 1]?.to ?? from, patch.from).join('') + patch.text,
  );
  return pieces.join('') + base.slice(patches.at(-1)?.to ?? from, to).join('');
}
