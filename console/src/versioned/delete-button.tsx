import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { call } from '../api/call';
import { keyOf, queryClient, useAction } from '../api/queries';
import { useCan } from '../session/identity';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { toast } from '../ui/toast';
import type { Versioned, VersionedRoutes } from './record';
import { NoteInput } from './release-form';

interface DeleteProps {
  routes: VersionedRoutes;
  record: Versioned;
  /** Where to go afterwards. */
  listHref: string;
  /** What the user must accept first, if the record is in use. */
  risk: string | undefined;
  children: ReactNode;
}

export function DeleteButton(props: DeleteProps) {
  const [isOpen, setOpen] = useState(false);
  if (!useCan(props.routes.delete)) return null;
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        Delete…
      </Button>
      {isOpen && <DeleteDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function DeleteDialog({
  routes,
  record,
  listHref,
  risk,
  children,
  onClose,
}: DeleteProps & { onClose(): void }) {
  const { id, name, etag } = record;
  const [, navigate] = useLocation();
  const [note, setNote] = useState('');
  const [force, setForce] = useState(false);
  const remove = useAction(
    () => call(routes.delete, { id, ifMatch: etag, query: { force, note: note.trim() || undefined } }),
    {
      onSuccess() {
        navigate(listHref);
        queryClient.removeQueries({ queryKey: keyOf(routes.get, { id }) });
        toast(`Deleted ${name}.`);
      },
    },
  );
  return (
    <ConfirmDialog danger title={`Delete ${name}?`} confirm="Delete" action={remove} onClose={onClose}>
      {children}
      {risk && (
        <label className="choice">
          <input
            type="checkbox"
            required
            checked={force}
            onChange={(event) => setForce(event.target.checked)}
          />
          Delete it anyway. {risk}
        </label>
      )}
      <NoteInput value={note} onChange={setNote} />
    </ConfirmDialog>
  );
}
