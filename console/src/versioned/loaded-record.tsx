import type { ComponentProps } from 'react';
import { isNotFound } from '../api/call';
import { Field } from '../ui/field';
import type { Describe } from '../ui/merge-dialog';
import { Section } from '../ui/page';
import { Loaded, NotFound } from '../ui/states';
import { useStoredDraft } from '../ui/use-draft';
import { DiscardButton } from './saving';

interface Props<Saved> extends ComponentProps<typeof Loaded<Saved>> {
  /** As given to `useSaving`. */
  draftName: string;
  describe: Describe;
}

/** Like `Loaded`, but a record that has been deleted gives way to what the user had not saved of it. */
export function LoadedRecord<Saved>({ query, draftName, describe, children }: Props<Saved>) {
  const draft = useStoredDraft(draftName);
  if (!isNotFound(query.error)) return <Loaded query={query}>{children}</Loaded>;
  return (
    <div className="page-body stack loose">
      <NotFound>{query.error.message}</NotFound>
      {draft.edits.length > 0 && (
        <Section
          title="Your unsaved text"
          hint="It stays in this browser, for you to copy."
          actions={
            <DiscardButton saving={{ isChanged: true, draft }}>There is no other copy of them.</DiscardButton>
          }
        >
          {draft.edits.map(({ field, value }) => {
            const { title, text } = describe(field, value);
            return (
              <Field key={field} label={title}>
                <textarea className="mono" readOnly value={text} />
              </Field>
            );
          })}
        </Section>
      )}
    </div>
  );
}
