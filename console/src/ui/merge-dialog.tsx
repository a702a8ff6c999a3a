import { useQuery } from '@tanstack/react-query';
import { useId, useMemo, useState } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';
import { Diff } from './diff';
import { Field } from './field';
import { merge, type Side } from './merge';
import { Notice } from './notice';
import { Section } from './page';
import { Loaded } from './states';
import type { Conflict } from './use-draft';

/** A field's title, and its value as text to compare. */
export type Describe = (field: string, value: unknown) => { title: string; text: string };

export interface MergeProps {
  /** From `useDraft`. */
  draft: { conflicts: Conflict[]; resolve(conflict: Conflict, value: unknown): void };
  /** Who saved meanwhile. */
  colleague: string;
  describe: Describe;
  /** Fetches what a conflict only refers to, so that it can be merged. */
  fillIn?(conflict: Conflict): Promise<Conflict>;
  onClose(): void;
}

const TITLE = 'Compare and merge';

type Choice = { prefer?: Side; typed?: string };

/** Shows what each side changed, and puts the combination into the draft. It saves nothing. */
export function MergeDialog(props: MergeProps) {
  const { draft, fillIn, onClose } = props;
  // A save that arrives while this is open is a new conflict, not part of this one.
  const [{ conflicts, colleague }] = useState({ conflicts: draft.conflicts, colleague: props.colleague });
  const filled = useQuery({
    queryKey: ['merge', useId()],
    queryFn: () => Promise.all(conflicts.map((conflict) => fillIn?.(conflict) ?? conflict)),
    staleTime: 'static',
    gcTime: 0,
  });
  function finish(values: unknown[]) {
    for (const [index, conflict] of conflicts.entries()) draft.resolve(conflict, values[index]);
    onClose();
  }
  if (filled.data)
    return <Choices {...props} colleague={colleague} conflicts={filled.data} onDone={finish} />;
  return (
    <Dialog wide title={TITLE} onClose={onClose}>
      <Loaded query={filled}>{() => null}</Loaded>
    </Dialog>
  );
}

interface ChoicesProps extends Pick<MergeProps, 'colleague' | 'describe' | 'onClose'> {
  conflicts: Conflict[];
  /** With a value for each conflict. */
  onDone(values: unknown[]): void;
}

function Choices({ conflicts, colleague, describe, onDone, onClose }: ChoicesProps) {
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const merges = useMemo(
    () =>
      conflicts.map((conflict) => ({
        conflict,
        mine: merge(conflict, 'mine'),
        theirs: merge(conflict, 'theirs'),
      })),
    [conflicts],
  );
  const rows = merges.map(({ conflict, ...merged }) => {
    const { prefer, typed } = choices[conflict.field] ?? {};
    const { value, clashed } = merged[prefer ?? 'mine'];
    return { conflict, prefer, clashed, value: typed ?? value, isOpen: clashed && !prefer };
  });

  return (
    <Dialog
      wide
      title={TITLE}
      onClose={onClose}
      onSubmit={() => onDone(rows.map(({ value }) => value))}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={rows.some((row) => row.isOpen)}>
            Use the result
          </Button>
        </>
      }
    >
      {rows.map(({ conflict: { field, base, mine, theirs }, prefer, clashed, value, isOpen }) => {
        const { title, text: before } = describe(field, base);
        const choose = (choice: Choice) => setChoices({ ...choices, [field]: choice });
        return (
          <Section key={field} title={title}>
            <Diff title={`What ${colleague} changed`} before={before} after={describe(field, theirs).text} />
            <Diff title="What you changed" before={before} after={describe(field, mine).text} />
            {clashed ? (
              <Notice tone="warning" title="You both changed the same part. Whose should stay there?">
                {(['mine', 'theirs'] as const).map((side) => (
                  <label key={side} className="choice">
                    <input
                      type="radio"
                      name={field}
                      checked={prefer === side}
                      onChange={() => choose({ prefer: side })}
                    />
                    {side === 'mine' ? 'Mine' : `${colleague}’s`}
                  </label>
                ))}
              </Notice>
            ) : (
              <Notice tone="success">The changes do not overlap, so the result has both.</Notice>
            )}
            {!isOpen && (
              <Field label="Result">
                <textarea
                  className="mono"
                  readOnly={typeof value !== 'string'}
                  value={describe(field, value).text}
                  onChange={(event) => choose({ prefer, typed: event.target.value })}
                />
              </Field>
            )}
          </Section>
        );
      })}
    </Dialog>
  );
}
