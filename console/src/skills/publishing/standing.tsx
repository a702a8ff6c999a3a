import { Undo2 } from 'lucide-react';
import { Link } from 'wouter';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { workerRoutes } from '#protocol/routes/worker-routes';
import { call } from '../../api/call';
import { useAction } from '../../api/queries';
import { Can, useCan } from '../../session/identity';
import { Button } from '../../ui/button';
import { Time } from '../../ui/time';
import { toast, toastError } from '../../ui/toast';
import type { Skill } from '../fields';
import { Rollout } from '../rollout';
import { remember } from '../skill-data';

export function Standing({ skill }: { skill: Skill }) {
  const { id, active, latest } = skill;
  return (
    <>
      <p>
        {active ? (
          <>
            Agents get <strong>v{active.number}</strong>.
          </>
        ) : (
          'Not published, so agents skip it.'
        )}
      </p>
      <p className="muted small">
        {latest.created_by} saved v{latest.number} <Time at={latest.created_at} />.{' '}
        {active && skill.dirty && (
          <Link href={`/skills/${id}/history?from=${active.number}&to=${latest.number}`}>
            See what changed
          </Link>
        )}
      </p>
      <SkillRollout skill={skill} />
      <div className="row">
        <RollbackButton skill={skill} />
      </div>
    </>
  );
}

export function SkillRollout({ skill }: { skill: Skill }) {
  return (
    skill.active && (
      <Can need={workerRoutes.ofSkill}>
        <Rollout key={skill.active.id} route={workerRoutes.ofSkill} id={skill.id} />
      </Can>
    )
  );
}

export function RollbackButton({ skill }: { skill: Skill }) {
  const canRollBack = useCan(skillRoutes.rollback);
  const rollback = useAction(
    () => call(skillRoutes.rollback, { id: skill.id, ifMatch: skill.etag, body: {} }),
    {
      onSuccess: (result) =>
        toast(`Rolled back. Agents get v${remember(result).active?.number} from their next turn.`),
      onError: toastError,
    },
  );
  if (!canRollBack || !skill.rollback_to) return null;
  return (
    <Button
      icon={Undo2}
      busy={rollback.isPending}
      // The second half of a double click would go back one version further.
      onClick={(event) => event.detail < 2 && rollback.mutate()}
    >
      Roll back to v{skill.rollback_to.number}
    </Button>
  );
}
