import { Undo2 } from 'lucide-react';
import { promptBlockRoutes } from '#protocol/routes/prompt-block-routes';
import { call } from '../api/call';
import { useAction } from '../api/queries';
import { useCan } from '../session/identity';
import { Button } from '../ui/button';
import { toast, toastError } from '../ui/toast';
import { remember, type Versioned, type VersionedRoutes } from './record';

export function RollbackButton({ routes, record }: { routes: VersionedRoutes; record: Versioned }) {
  const canRollBack = useCan(routes.rollback);
  const effect =
    routes === promptBlockRoutes
      ? 'Each agent takes it at its next publish'
      : 'Conversations get it from their next turn';
  const rollback = useAction(() => call(routes.rollback, { id: record.id, ifMatch: record.etag, body: {} }), {
    onSuccess: (result) => toast(`Rolled back to v${remember(routes, result).active?.number}. ${effect}.`),
    onError: toastError,
  });
  if (!canRollBack || !record.rollback_to) return null;
  return (
    <Button
      icon={Undo2}
      busy={rollback.isPending}
      // The second half of a double click would go back one version further.
      onClick={(event) => event.detail < 2 && rollback.mutate()}
    >
      Roll back to v{record.rollback_to.number}
    </Button>
  );
}
