import { useState } from 'react';
import { Link } from 'wouter';
import { hasCode } from '../../api/call';
import { useCan } from '../../session/identity';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Section } from '../../ui/page';
import { SkillAgents } from '../agents/skill-agents';
import { BLANK, describeField, type SkillFields } from '../fields';
import { Findings } from '../publishing/findings';
import { Standing } from '../publishing/standing';
import { DeleteDialog, UnpublishDialog } from '../publishing/withdraw-dialogs';
import type { Editor } from './use-editor';

export function SkillAside({ editor }: { editor: Editor }) {
  const { skill, draft, canEdit } = editor;
  const canPublish = useCan('publisher');
  const [dialog, setDialog] = useState<'discard' | 'unpublish' | 'delete'>();
  const close = () => setDialog(undefined);
  return (
    <aside className="skill-aside" aria-label="Status">
      {skill && (
        <Section title="Status">
          <Standing skill={skill} />
        </Section>
      )}
      {canEdit && (
        <Section title="Checks">
          <LiveFindings check={editor.check} />
        </Section>
      )}
      {skill && (
        <Section title="Agents">
          <SkillAgents skill={skill} />
        </Section>
      )}
      {canEdit && (skill || draft.isChanged) && (
        <div className="stack tight">
          {skill && (
            <p className="row small aside-links">
              <Link href={`/usage?skill=${skill.id}`}>Usage</Link>
              <Link href={`/conversations?skill=${skill.id}`}>Conversations</Link>
              <Link href={`/audit?target=${skill.id}`}>Audit log</Link>
            </p>
          )}
          <div className="row">
            {draft.isChanged && (
              <Button small onClick={() => setDialog('discard')}>
                Discard changes…
              </Button>
            )}
            {canPublish && skill?.active && (
              <Button small onClick={() => setDialog('unpublish')}>
                Unpublish…
              </Button>
            )}
            {canPublish && skill && (
              <Button small onClick={() => setDialog('delete')}>
                Delete…
              </Button>
            )}
          </div>
        </div>
      )}
      {dialog === 'discard' && <DiscardDialog editor={editor} onClose={close} />}
      {skill && dialog === 'unpublish' && <UnpublishDialog skill={skill} onClose={close} />}
      {skill && dialog === 'delete' && <DeleteDialog skill={skill} onClose={close} />}
    </aside>
  );
}

function LiveFindings({ check: { report, error, isReady, isBehind } }: Pick<Editor, 'check'>) {
  if (!isReady)
    return (
      <p className="muted small">
        They run as you type, once there is a name, a description and instructions.
      </p>
    );
  if (hasCode(error, 'validation_failed'))
    return <p className="muted small">They cannot run yet: {error.message}</p>;
  if (error) return <p className="muted small">They could not run. {error.message}</p>;
  if (!report) return <p className="muted small">Checking…</p>;
  return (
    <div className="stack tight" aria-busy={isBehind}>
      <Findings report={report} />
    </div>
  );
}

function DiscardDialog({ editor: { skill, draft }, onClose }: { editor: Editor; onClose(): void }) {
  function discard() {
    draft.discard();
    onClose();
  }
  return (
    <Dialog
      wide
      title="Discard these unsaved changes?"
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Keep them</Button>
          <Button variant="danger" onClick={discard}>
            Discard
          </Button>
        </>
      }
    >
      {Object.entries(draft.changes).map(([field, value]) => {
        const { title, text } = describeField(field, (skill?.latest ?? BLANK)[field as keyof SkillFields]);
        return <Diff key={field} title={title} before={text} after={describeField(field, value).text} />;
      })}
    </Dialog>
  );
}
