import { type ReactNode, useState } from 'react';
import { call } from '../api/call';
import { useAction } from '../api/queries';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Notice } from '../ui/notice';
import { remember, type Versioned, type VersionedRoutes } from './record';
import { NoteInput, Refusal } from './release-form';

interface ReleaseProps<Saved> {
  routes: VersionedRoutes;
  noun: string;
  record: Saved;
  /** Activates this version, instead of publishing what was saved last. */
  version?: { id: string; number: number };
  /** `onChanged` takes the answer to a write made from within the review. */
  review(record: Saved, onChanged: (record: Saved) => void): ReactNode;
  outcome: ReactNode;
  onClose(): void;
}

/** A review, a publish, and then what came of it. */
export function ReleaseDialog<Saved extends Versioned>(props: ReleaseProps<Saved>) {
  const { routes, noun, record: current, version: chosen, review, outcome, onClose } = props;
  // What goes live is what was reviewed, even if a colleague saves meanwhile.
  const [record, setRecord] = useState(current);
  const [note, setNote] = useState('');
  const version = chosen?.id === record.latest?.id ? undefined : chosen;
  const verb = version ? 'Activate' : 'Publish';
  const number = (version ?? record.latest)?.number;
  const suffix = number ? ` v${number}` : '';
  const release = useAction(async (force: boolean) => {
    const request = { id: record.id, ifMatch: record.etag };
    const body = { note: note.trim() || undefined, force };
    const answer = version
      ? call(routes.activate, { ...request, body: { ...body, version_id: version.id } })
      : call(routes.publish, { ...request, body });
    return remember(routes, await answer);
  });

  if (release.data) {
    return (
      <Dialog
        title={`${release.data.name} v${release.data.active?.number} is published`}
        onClose={onClose}
        actions={
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        }
      >
        {outcome}
      </Dialog>
    );
  }

  const isStale = current.etag !== record.etag && !release.isPending;
  function reviewAgain() {
    setRecord(current);
    release.reset();
  }
  return (
    <Dialog
      wide
      title={`${verb} ${record.name}${suffix}`}
      onClose={onClose}
      onSubmit={() => release.mutate(false)}
      actions={
        <>
          {isStale ? (
            <div className="release-refusal">
              <Notice
                tone="warning"
                title={`Someone changed this ${noun} while you were reviewing it`}
                actions={<Button onClick={reviewAgain}>Review again</Button>}
              >
                Nothing was published from here.
              </Notice>
            </div>
          ) : (
            <Refusal error={release.error} onForce={() => release.mutate(true)} />
          )}
          <NoteInput value={note} onChange={setNote} />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={isStale} busy={release.isPending}>
            {verb + suffix}
          </Button>
        </>
      }
    >
      {review(record, setRecord)}
    </Dialog>
  );
}
