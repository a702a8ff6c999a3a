import { Download, FilePlus, FileText, Upload, X } from 'lucide-react';
import { useState } from 'react';
import { SKILL_LIMITS } from '#core/skills/skill-limits';
import { fileRoutes } from '#protocol/routes/sync-routes';
import type { FileInput } from '#protocol/skill-files';
import { urlOf } from '../../api/call';
import { Badge } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { FileButton } from '../../ui/file-button';
import { formatBytes } from '../../ui/format';
import { Section } from '../../ui/page';
import { Empty } from '../../ui/states';
import { toastError } from '../../ui/toast';
import { sizeOf } from '../fields';
import { FileDialog, NewFileDialog } from './file-dialogs';
import type { Editor } from './use-editor';

export function FilesTab({ editor }: { editor: Editor }) {
  const { files } = editor.values;
  const [openPath, setOpenPath] = useState<string>();
  const [isNaming, setNaming] = useState(false);
  const open = files.find(({ path }) => path === openPath);
  const error = editor.errorOf('files');

  /** A file replaces the one at its path. */
  function put(...added: FileInput[]) {
    editor.draft.set('files', [...new Map([...files, ...added].map((file) => [file.path, file])).values()]);
  }

  async function upload(picked: File[]) {
    const bytes = picked.reduce((sum, { size }) => sum + size, 0);
    if (bytes > SKILL_LIMITS.fileBytes) {
      throw new Error(
        `That is ${formatBytes(bytes)}; a skill’s files may total ${formatBytes(SKILL_LIMITS.fileBytes)}.`,
      );
    }
    put(...(await Promise.all(picked.map((file) => encode(file, files)))));
  }

  const actions = editor.canEdit && (
    <>
      <Button icon={FilePlus} onClick={() => setNaming(true)}>
        New file
      </Button>
      <FileButton
        icon={Upload}
        label="Upload"
        multiple
        onPick={(list) => upload([...(list ?? [])]).catch(toastError)}
      />
    </>
  );
  const total = formatBytes(files.reduce((sum, file) => sum + sizeOf(file), 0));
  return (
    <Section
      title="Files"
      hint="Reference material that the agent reads only when it needs to. Name each file in the instructions."
      actions={actions}
    >
      {files.length === 0 ? (
        <Empty icon={FileText} title="No files" />
      ) : (
        <ul className="list">
          {files.map((file) => (
            <li key={file.path + file.sha256}>
              <span className="grow mono">{file.path}</span>
              {!file.sha256 && <Badge tone="accent">Unsaved</Badge>}
              <span className="muted small wide-only">{formatBytes(sizeOf(file))}</span>
              {!file.binary && file.base64 === undefined && (
                <Button small aria-label={`Open ${file.path}`} onClick={() => setOpenPath(file.path)}>
                  Open
                </Button>
              )}
              {file.sha256 && (
                <a
                  className="button quiet small square"
                  href={urlOf(fileRoutes.read, { id: file.sha256 })}
                  download={baseName(file.path)}
                  aria-label={`Download ${file.path}`}
                  title="Download"
                >
                  <Download />
                </a>
              )}
              {editor.canEdit && (
                <IconButton
                  small
                  icon={X}
                  label={`Remove ${file.path}`}
                  onClick={() =>
                    editor.draft.set(
                      'files',
                      files.filter((other) => other !== file),
                    )
                  }
                />
              )}
            </li>
          ))}
        </ul>
      )}
      {error && <p className="danger-text small">{error}</p>}
      {files.length > 0 && (
        <p className="muted small">
          {files.length} of {SKILL_LIMITS.fileCount} files · {total} of {formatBytes(SKILL_LIMITS.fileBytes)}
        </p>
      )}
      {isNaming && (
        <NewFileDialog
          onClose={() => setNaming(false)}
          onName={(path) => {
            if (!files.some((file) => file.path === path)) put({ path, text: '' });
            setNaming(false);
            setOpenPath(path);
          }}
        />
      )}
      {open && (
        <FileDialog
          file={open}
          onChange={editor.canEdit ? put : undefined}
          onClose={() => setOpenPath(undefined)}
        />
      )}
    </Section>
  );
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A file that was downloaded, changed and uploaded again goes back to its folder. */
async function encode(file: File, existing: FileInput[]): Promise<FileInput> {
  const [namesake, ...others] = existing.filter(({ path }) => baseName(path) === file.name);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  const path = namesake && others.length === 0 ? namesake.path : file.name;
  return { path, base64: url.split(',')[1] ?? '', size: file.size };
}
