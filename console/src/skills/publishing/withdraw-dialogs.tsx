import { useState } from 'react';
import { Link } from 'wouter';
import { skillRoutes } from '#protocol/routes/skill-routes';
import type { Reference } from '#protocol/versions';
import { call } from '../../api/call';
import { useAction, useAll } from '../../api/queries';
import { ConfirmDialog } from '../../ui/dialog';
import { count } from '../../ui/format';
import { Loaded } from '../../ui/states';
import { toast } from '../../ui/toast';
import { DeleteButton } from '../../versioned/delete-button';
import { remember } from '../../versioned/record';
import { NoteInput } from '../../versioned/release-form';
import { describeReference } from '../agents/skill-agents';
import type { Skill } from '../fields';

interface WithdrawProps {
  skill: Skill;
  onClose(): void;
}

export function UnpublishDialog({ skill, onClose }: WithdrawProps) {
  const [note, setNote] = useState('');
  const references = useAll(skillRoutes.references, { id: skill.id });
  const unpublish = useAction(
    () =>
      call(skillRoutes.unpublish, {
        id: skill.id,
        ifMatch: skill.etag,
        body: { note: note.trim() || undefined },
      }),
    {
      onSuccess(result) {
        toast(`Unpublished ${remember(skillRoutes, result).name}.`);
        onClose();
      },
    },
  );
  return (
    <ConfirmDialog
      danger
      title={`Unpublish ${skill.name}?`}
      confirm="Unpublish"
      action={unpublish}
      onClose={onClose}
    >
      <p>
        Conversations lose this skill and its tools on their next turn. Its versions stay, and you can publish
        it again.
      </p>
      <Loaded query={references}>{(agents) => <References agents={agents} />}</Loaded>
      <NoteInput value={note} onChange={setNote} />
    </ConfirmDialog>
  );
}

export function DeleteSkill({ skill }: { skill: Skill }) {
  const references = useAll(skillRoutes.references, { id: skill.id });
  return (
    <DeleteButton
      routes={skillRoutes}
      record={skill}
      listHref="/skills"
      risk={references.data?.length ? 'Conversations lose it, and its tools, on their next turn.' : undefined}
    >
      <p>Its versions are kept, and an admin can restore it from the Deleted list.</p>
      <Loaded query={references}>{(agents) => <References agents={agents} />}</Loaded>
    </DeleteButton>
  );
}

function References({ agents }: { agents: Reference[] }) {
  if (agents.length === 0) return <p className="muted">No agent has it.</p>;
  return (
    <div className="stack tight">
      <strong>This affects {count(agents.length, 'agent')}</strong>
      <ul className="list">
        {agents.map((agent) => (
          <li key={agent.agent_id}>
            <Link className="grow" href={`/agents/${agent.agent_id}`}>
              {agent.name}
            </Link>
            <span className="muted small">{describeReference(agent)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
