import { useState } from 'react';
import { agentRoutes } from '#protocol/routes/agent-routes';
import { call } from '../../api/call';
import { useAction, useAll } from '../../api/queries';
import { Button } from '../../ui/button';
import { ErrorNotice, Notice } from '../../ui/notice';

interface AddProps {
  skillIds: string[];
  /** Also publish the addition, on an agent that is published. */
  live?: boolean;
  /** Agents not to offer. */
  except?: string[];
}

export function useAddSkills(skillIds: string[]) {
  const skills = skillIds.map((skill_id) => ({ skill_id }));
  return useAction(({ id, publish }: { id: string; publish: boolean }) =>
    call(agentRoutes.addSkills, { id, body: { skills, publish } }),
  );
}

export function AddToAgent({ skillIds, live = false, except = [] }: AddProps) {
  const agents = useAll(agentRoutes.list).data?.filter(({ id }) => !except.includes(id)) ?? [];
  const [chosenId, setChosenId] = useState('');
  const chosen = agents.find(({ id }) => id === chosenId);
  const publish = live && Boolean(chosen?.active);
  const add = useAddSkills(skillIds);
  return (
    <>
      {agents.length > 0 && (
        <div className="row">
          <select
            className="grow"
            aria-label="Add to an agent"
            value={chosen?.id ?? ''}
            onChange={(event) => setChosenId(event.target.value)}
          >
            <option value="">Add to an agent…</option>
            {agents.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
          {chosen && (
            <Button busy={add.isPending} onClick={() => add.mutate({ id: chosen.id, publish })}>
              {publish ? 'Add and put live' : 'Add to its draft'}
            </Button>
          )}
        </div>
      )}
      <ErrorNotice error={add.error} />
      {add.data && skillIds.length > 1 && (
        <Notice tone="success">
          {add.data.added.length === 0
            ? 'Already on'
            : add.data.published
              ? 'Now live on'
              : 'Added to the draft of'}{' '}
          {add.data.name}.
        </Notice>
      )}
    </>
  );
}
