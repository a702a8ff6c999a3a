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
  const { id, etag, rollback_to } = record;
  async function rollBack(): Promise<string> {
    try {
      remember(routes, await call(routes.rollback, { id, ifMatch: etag, body: {} }));
      return `Rolled back to v${rollback_to?.number}`;
    } catch (error) {
      // A colleague was quicker, or the answer was lost. An error would invite a second rollback, to an older version.
      const now = await call(routes.get, { id }).catch(() => undefined);
      if (!now || now.active?.id !== rollback_to?.id) throw error;
      remember(routes, now);
      return `It is already back at v${rollback_to?.number}`;
    }
  }
  const rollback = useAction(rollBack, {
    onSuccess: (outcome) => toast(`${outcome}. ${effect}.`),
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
