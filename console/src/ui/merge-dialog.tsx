import { useMemo, useState } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';
import { Diff } from './diff';
import { Field } from './field';
import { merge, type Side } from './merge';
import { Notice } from './notice';
import { Section } from './page';
import type { Conflict } from './use-draft';

interface MergeProps {
  /** From `useDraft`. */
  draft: { conflicts: Conflict[]; resolve(conflict: Conflict, value: unknown): void };
  /** Who saved meanwhile. */
  colleague: string;
  /** A field's title, and its value as text to compare. */
  describe(field: string, value: unknown): { title: string; text: string };
  onClose(): void;
}

type Choice = { prefer?: Side; typed?: string };

/** Shows what each side changed, and puts the combination into the draft. It saves nothing. */
export function MergeDialog({ draft, colleague: latestColleague, describe, onClose }: MergeProps) {
  // A save that arrives while this is open is a new conflict, not part of this one.
  const [{ conflicts, colleague }] = useState({ conflicts: draft.conflicts, colleague: latestColleague });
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

  function finish() {
    for (const { conflict, value } of rows) draft.resolve(conflict, value);
    onClose();
  }

  return (
    <Dialog
      wide
      title="Compare and merge"
      onClose={onClose}
      onSubmit={finish}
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
