import { useState } from 'react';
import { API_LIMITS } from '#protocol/limits';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { workerRoutes } from '#protocol/routes/worker-routes';
import type { SkillSummary } from '#protocol/skills';
import { ApiError, call } from '../../api/call';
import { useAction, useApi } from '../../api/queries';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { count, formatNumber } from '../../ui/format';
import { Notice } from '../../ui/notice';
import { Loaded } from '../../ui/states';
import { draftNameOf, useHasDraft } from '../../ui/use-draft';
import { NoteInput, Refusal, useMayHaveLanded } from '../../versioned/release-form';
import { AddToAgent } from '../agents/add-to-agent';
import { ungranted } from '../fields';
import { Rollout } from '../rollout';
import { Review } from './review';
import { Warnings } from './warnings';

/** Each open review runs the checks, so more than these start folded. */
const OPEN_AT_FIRST = 5;

export default function PublishManyDialog({
  skills: all,
  onClose,
}: {
  skills: SkillSummary[];
  onClose(): void;
}) {
  const skills = all.slice(0, API_LIMITS.skillsPerPublish);
  const undone = skills.filter(hasUndoneText);
  const [leftOut, setLeftOut] = useState(undone.map(({ id }) => id));
  const [note, setNote] = useState('');
  const going = skills.filter(({ id }) => !leftOut.includes(id));
  const publish = useAction((force: boolean) =>
    call(skillRoutes.publishMany, {
      body: {
        skills: going.map(({ id, latest, etag }) => ({ skill_id: id, version_id: latest.id, etag })),
        note: note.trim() || undefined,
        force,
      },
    }),
  );
  const mayHaveLanded = useMayHaveLanded(publish.error);
  const blamed = publish.error instanceof ApiError ? publish.error.problem.ids : undefined;

  if (publish.data) {
    const { data } = publish.data;
    return (
      <Dialog
        key="done"
        title={`Published ${count(data.length, 'skill')}`}
        onClose={onClose}
        actions={
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        }
      >
        <Rollout route={workerRoutes.list} />
        {data.map((skill) => (
          <Warnings key={skill.id} of={skill} />
        ))}
        <p className="muted">A conversation can load only the skills that its agent has.</p>
        <AddToAgent live skillIds={data.map(({ id }) => id)} />
      </Dialog>
    );
  }
  return (
    <Dialog
      wide
      title="Publish together"
      onClose={onClose}
      onSubmit={() => publish.mutate(false)}
      actions={
        <>
          <Refusal error={publish.error} mayHaveLanded={mayHaveLanded} onForce={() => publish.mutate(true)} />
          <NoteInput value={note} onChange={setNote} />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={going.length === 0} busy={publish.isPending}>
            Publish {count(going.length, 'skill')}
          </Button>
        </>
      }
    >
      <p className="muted">
        They go live as one change: all of them, or none. Open one to see its changes and its checks.
      </p>
      {all.length > skills.length && (
        <Notice>
          These are the first {formatNumber(skills.length)} of {formatNumber(all.length)}, the most that one
          publish takes.
        </Notice>
      )}
      {undone.length > 0 && (
        <Notice tone="warning" title={`Rolled-back text is in ${count(undone.length, 'skill')}`}>
          Such a skill is left out unless you tick it.
        </Notice>
      )}
      <ul className="list batch">
        {skills.map((skill) => (
          <li key={skill.id}>
            <input
              type="checkbox"
              aria-label={`Include ${skill.name}`}
              checked={!leftOut.includes(skill.id)}
              onChange={(event) =>
                setLeftOut(
                  event.target.checked ? leftOut.filter((id) => id !== skill.id) : [...leftOut, skill.id],
                )
              }
            />
            <Entry
              skill={skill}
              startsOpen={skills.length <= OPEN_AT_FIRST}
              isBlamed={blamed?.includes(skill.id)}
            />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

function hasUndoneText({ warnings }: SkillSummary): boolean {
  return warnings.some(({ code }) => code === 'rolled_back_text');
}

function Entry({
  skill,
  startsOpen,
  isBlamed,
}: {
  skill: SkillSummary;
  startsOpen: boolean;
  isBlamed?: boolean;
}) {
  const { id, latest, active } = skill;
  const [isOpen, setOpen] = useState(startsOpen);
  const hasDraft = useHasDraft(draftNameOf('skill', id));
  const version = useApi(skillRoutes.version, { id, version: latest.id }, { enabled: isOpen });
  const record = useApi(skillRoutes.get, { id }, { enabled: isOpen });
  return (
    <details className="grow" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{skill.name}</strong>{' '}
        <span className="muted">
          {active && `v${active.number} → `}v{latest.number}
        </span>{' '}
        {ungranted(latest.tools, skill).length > 0 && <Badge tone="warning">Needs a grant</Badge>}{' '}
        {hasUndoneText(skill) && <Badge tone="warning">Has rolled-back text</Badge>}{' '}
        {hasDraft && <Badge tone="warning">Your unsaved text is not included</Badge>}{' '}
        {isBlamed && <Badge tone="danger">Refused</Badge>}
      </summary>
      {isOpen && (
        <div className="stack details-body">
          <Loaded query={record}>
            {(current) => (
              <>
                <Warnings of={current} />
                <Loaded query={version}>
                  {(going) => <Review skillId={id} active={current.active} version={going} />}
                </Loaded>
              </>
            )}
          </Loaded>
        </div>
      )}
    </details>
  );
}
