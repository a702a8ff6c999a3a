import { hasCode } from '../../api/call';
import { Button } from '../../ui/button';
import { formatList } from '../../ui/format';
import { MergeDialog } from '../../ui/merge-dialog';
import { ErrorNotice, Notice } from '../../ui/notice';
import { describeField } from '../fields';
import { Warnings } from '../publishing/warnings';
import type { Editor } from './use-editor';

/** Whatever stands between the user's text and a save. */
export function DraftNotices({ editor, staleBecause }: { editor: Editor; staleBecause?: Error | null }) {
  const { skill, draft, saveError } = editor;
  const colleague = skill?.latest.created_by ?? '';
  const fields = draft.conflicts.map(({ field, mine }) => describeField(field, mine).title.toLowerCase());
  const isStale = hasCode(saveError, 'precondition_failed');
  return (
    <>
      {fields.length > 0 && (
        <Notice
          tone="warning"
          title={`${colleague} saved v${skill?.latest.number} while you were editing`}
          actions={<Button onClick={() => editor.setMerging(true)}>Compare and merge</Button>}
        >
          You both changed the {formatList(fields)}. Your text is still here, and is not saved yet.
        </Notice>
      )}
      {isStale && fields.length === 0 && (
        <Notice tone="warning" title="Someone changed this skill a moment ago, so it was not saved">
          Their change is now shown together with yours. Save again to keep both.
        </Notice>
      )}
      {!isStale && <ErrorNotice title="Not saved" error={saveError} />}
      {staleBecause && !saveError && (
        <Notice tone="warning" title="This page may be out of date">
          {staleBecause.message}
        </Notice>
      )}
      {draft.isVolatile && (
        <Notice tone="warning">
          These changes are too large for this browser to keep. Save them before you leave.
        </Notice>
      )}
      {skill && <Warnings of={skill} />}
      {editor.isMerging && (
        <MergeDialog
          draft={draft}
          colleague={colleague}
          describe={describeField}
          onClose={() => {
            editor.setMerging(false);
            editor.clearSaveError();
          }}
        />
      )}
    </>
  );
}
