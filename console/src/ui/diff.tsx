// biome-ignore-all lint/suspicious/noArrayIndexKey: a line is known only by its position
import { useMemo, useState } from 'react';
import { type DiffLine, diffLines } from './diff-lines';
import { count } from './format';
import { showInvisible } from './invisible';

const CONTEXT_LINES = 2;
const SIGNS = { same: '', removed: '−', added: '+' };

/** What changed between two texts, with the changed words marked and the rest folded away. */
export function Diff({ title, before, after }: { title: string; before: string; after: string }) {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  const [isWhole, setWhole] = useState(false);
  const isShown = lines.map(
    (_, index) =>
      isWhole ||
      lines
        .slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1)
        .some(({ kind }) => kind !== 'same'),
  );
  return (
    <figure className="diff">
      <figcaption>{title}</figcaption>
      {lines.map((line, index) => {
        if (isShown[index]) return <Line key={index} {...line} />;
        if (isShown[index - 1] === false) return null;
        const next = isShown.indexOf(true, index);
        return (
          <button key={index} type="button" className="diff-fold" onClick={() => setWhole(true)}>
            Show {count((next < 0 ? lines.length : next) - index, 'unchanged line')}
          </button>
        );
      })}
    </figure>
  );
}

function Line({ kind, parts }: DiffLine) {
  const Tag = ({ same: 'span', removed: 'del', added: 'ins' } as const)[kind];
  return (
    <div className={`diff-line ${kind}`}>
      <span className="diff-sign">{SIGNS[kind]}</span>
      <Tag>
        {parts
          .map(showInvisible)
          .map((part, index) => (index % 2 && part ? <mark key={index}>{part}</mark> : part))}
      </Tag>
    </div>
  );
}
