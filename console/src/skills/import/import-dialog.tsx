import { FileArchive, FolderOpen, LoaderCircle } from 'lucide-react';
import { useEffect, useState } from 'react';
import { sharingRoutes } from '#protocol/routes/sharing-routes';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { call } from '../../api/call';
import { readAll, useAction } from '../../api/queries';
import { useCan } from '../../session/identity';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { FileButton } from '../../ui/file-button';
import { count } from '../../ui/format';
import { ErrorNotice, Notice } from '../../ui/notice';
import { AddToAgent } from '../agents/add-to-agent';
import PublishManyDialog from '../publishing/publish-many-dialog';
import { ImportReport } from './import-report';
import { fromInput, type Picked, useDrop } from './picked';
import { toZip } from './to-zip';

type Source = Picked[] | Promise<Picked[]>;

export default function ImportDialog({ dropped, onClose }: { dropped?: Source; onClose(): void }) {
  const canPublish = useCan(skillRoutes.publishMany);
  const [source, setSource] = useState(dropped);
  const run = useAction(async (request: { source: Source; force?: true }) =>
    call(sharingRoutes.importZip, {
      query: { force: request.force },
      body: await toZip(await request.source),
    }),
  );
  const { mutate, data: report } = run;
  useEffect(() => {
    if (source) mutate({ source });
  }, [source, mutate]);
  const isDragging = useDrop(!run.isPending, setSource);

  const ids = report?.skills.flatMap(({ id }) => id ?? []) ?? [];
  const waiting = report?.skills.filter((row) => row.id && row.version !== row.active_version) ?? [];
  const conflicts = report?.skills.filter(({ error }) => error?.code === 'import_conflict') ?? [];
  const review = useAction(async () => {
    const imported = new Set(ids);
    return (await readAll(skillRoutes.list, { query: { status: 'pending' } })).filter(({ id }) =>
      imported.has(id),
    );
  });
  if (review.data) return <PublishManyDialog skills={review.data} onClose={onClose} />;

  return (
    <Dialog
      wide={Boolean(report)}
      title="Import skills"
      onClose={onClose}
      actions={
        report && (
          <>
            <Button onClick={onClose}>Done</Button>
            {canPublish && waiting.length > 0 && (
              <Button variant="primary" busy={review.isPending} onClick={() => review.mutate()}>
                Publish {count(waiting.length, 'skill')}…
              </Button>
            )}
          </>
        )
      }
    >
      <ErrorNotice error={run.error ?? review.error} />
      {source && conflicts.length > 0 && (
        <Notice
          tone="warning"
          title={`This would replace what was done here to ${count(conflicts.length, 'skill')}`}
          actions={<Button onClick={() => mutate({ source, force: true })}>Import anyway</Button>}
        >
          Importing anyway saves your files as the latest version. The history keeps the others.
        </Notice>
      )}
      {report ? (
        <ImportReport report={report}>{ids.length > 0 && <AddToAgent skillIds={ids} />}</ImportReport>
      ) : (
        <div className="drop-zone stack" data-over={isDragging}>
          {run.isPending ? (
            <p className="row" role="status">
              <LoaderCircle className="spin" /> Importing…
            </p>
          ) : (
            <>
              <p>Drop a folder or a zip here. Each skill is a folder with a SKILL.md in it.</p>
              <div className="row">
                <FileButton
                  icon={FolderOpen}
                  folder
                  label="Choose a folder"
                  onPick={(files) => setSource(fromInput(files))}
                />
                <FileButton
                  icon={FileArchive}
                  accept=".zip,.skill,.md"
                  label="Choose a zip"
                  onPick={(files) => setSource(fromInput(files))}
                />
              </div>
              <p className="muted small">
                Skills are matched by name. Nothing goes live until it is published.
              </p>
            </>
          )}
        </div>
      )}
    </Dialog>
  );
}
