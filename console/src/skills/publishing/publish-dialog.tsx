import { useState } from 'react';
import { skillRoutes } from '#protocol/routes/skill-routes';
import type { SkillVersion } from '#protocol/skills';
import { call } from '../../api/call';
import { useAction } from '../../api/queries';
import { useCan } from '../../session/identity';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { formatList } from '../../ui/format';
import { ErrorNotice, Notice } from '../../ui/notice';
import { Section } from '../../ui/page';
import { SkillAgents } from '../agents/skill-agents';
import { type Skill, ungranted } from '../fields';
import { grantTools, remember } from '../skill-data';
import { NoteInput, Refusal } from './release-form';
import { Review } from './review';
import { SkillRollout } from './standing';
import { Warnings } from './warnings';

interface PublishProps {
  skill: Skill;
  /** Default: the latest. */
  version?: SkillVersion;
  onClose(): void;
}

export function PublishDialog({ skill: current, version: chosen, onClose }: PublishProps) {
  // What goes live is what was reviewed, even if a colleague saves meanwhile.
  const [skill, setSkill] = useState(current);
  const [note, setNote] = useState('');
  const version = chosen ?? skill.latest;
  const isLatest = version.id === skill.latest.id;

  const publish = useAction(async (force: boolean) => {
    const request = { id: skill.id, ifMatch: skill.etag };
    const body = { note: note.trim() || undefined, force };
    return remember(
      await (isLatest
        ? call(skillRoutes.publish, { ...request, body })
        : call(skillRoutes.activate, { ...request, body: { ...body, version_id: version.id } })),
    );
  });
  if (publish.data) return <Published skill={publish.data} onClose={onClose} />;

  const isStale = current.etag !== skill.etag && !publish.isPending;
  function reviewAgain() {
    setSkill(current);
    publish.reset();
  }
  return (
    <Dialog
      wide
      title={`${isLatest ? 'Publish' : 'Activate'} ${version.name} v${version.number}`}
      onClose={onClose}
      onSubmit={() => publish.mutate(false)}
      actions={
        <>
          {isStale ? (
            <div className="release-refusal">
              <Notice
                tone="warning"
                title="Someone changed this skill while you were reviewing it"
                actions={<Button onClick={reviewAgain}>Review again</Button>}
              >
                Nothing was published from here.
              </Notice>
            </div>
          ) : (
            <Refusal error={publish.error} onForce={() => publish.mutate(true)} />
          )}
          <NoteInput value={note} onChange={setNote} />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={isStale} busy={publish.isPending}>
            {isLatest ? 'Publish' : 'Activate'} v{version.number}
          </Button>
        </>
      }
    >
      {isLatest && <Warnings of={skill} />}
      <MissingGrants skill={skill} version={version} onGranted={setSkill} />
      <Review skillId={skill.id} active={skill.active} version={version} />
    </Dialog>
  );
}

function MissingGrants({
  skill,
  version,
  onGranted,
}: {
  skill: Skill;
  version: SkillVersion;
  onGranted(skill: Skill): void;
}) {
  const isAdmin = useCan(skillRoutes.grantTools);
  const missing = ungranted(version.tools, skill);
  const grant = useAction(() => grantTools(skill, [...skill.granted_tools, ...missing]), {
    onSuccess: onGranted,
  });
  if (missing.length === 0) return null;
  return (
    <>
      <Notice
        tone="warning"
        title={`An admin has not granted ${formatList(missing)}`}
        actions={
          isAdmin && (
            <Button busy={grant.isPending} onClick={() => grant.mutate()}>
              Grant
            </Button>
          )
        }
      >
        A skill can unlock only the tools that it has been granted.
        {!isAdmin && ' Ask an admin to open its Tools tab.'}
      </Notice>
      <ErrorNotice error={grant.error} />
    </>
  );
}

function Published({ skill, onClose }: { skill: Skill; onClose(): void }) {
  return (
    <Dialog
      title={`${skill.active?.name} v${skill.active?.number} is published`}
      onClose={onClose}
      actions={
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <SkillRollout skill={skill} />
      <Section title="Agents">
        <SkillAgents skill={skill} />
      </Section>
    </Dialog>
  );
}
