import { useState } from 'react';
import type { FileInput } from '#protocol/skill-files';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Field } from '../../ui/field';
import { Loaded } from '../../ui/states';
import { TextEditor } from '../../ui/text-editor';
import { useFileText } from '../skill-data';

export function NewFileDialog({ onName, onClose }: { onName(path: string): void; onClose(): void }) {
  const [path, setPath] = useState('');
  return (
    <Dialog
      title="New file"
      onClose={onClose}
      onSubmit={() => onName(path.trim())}
      actions={
        <Button type="submit" variant="primary">
          Create
        </Button>
      }
    >
      <Field label="Path">
        <input
          required
          placeholder="references/fees.md"
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}

interface FileProps {
  file: FileInput;
  /** Without it, the file is only shown. */
  onChange?(file: FileInput): void;
  onClose(): void;
}

/** Typing goes straight into the skill's unsaved changes, so closing loses nothing. */
export function FileDialog({ file, onChange, onClose }: FileProps) {
  // The file as it was last saved, by a colleague or in another tab too.
  const [original, setOriginal] = useState(file);
  if (file.sha256 && file.sha256 !== original.sha256) setOriginal(file);
  const stored = useFileText(original.sha256);
  return (
    <Dialog wide title={file.path} onClose={onClose} actions={<Button onClick={onClose}>Done</Button>}>
      <Loaded query={stored}>
        {(text) =>
          onChange ? (
            <TextEditor
              label="File text"
              value={file.text ?? text}
              onChange={(typed) =>
                onChange(original.sha256 && typed === text ? original : { path: file.path, text: typed })
              }
            />
          ) : (
            <pre className="code-block">{text}</pre>
          )
        }
      </Loaded>
    </Dialog>
  );
}
