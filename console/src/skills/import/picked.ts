import { useEffect, useEffectEvent, useState } from 'react';
import { isLitter } from '#files/tree/entries';

export interface Picked {
  /** With forward slashes, from the folder that was picked, whose own name comes first. */
  path: string;
  file: File;
}

export function fromInput(files: FileList | null): Picked[] {
  return [...(files ?? [])]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(({ path }) => !path.split('/').some(isLitter));
}

async function fromEntry(entry: FileSystemEntry): Promise<Picked[]> {
  if (isLitter(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[][] = [];
  // A reader gives a folder's entries in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return found.flat();
    for (const child of batch) found.push(await fromEntry(child));
  }
}

/** Takes files and folders dropped anywhere on the page, and says whether some are being dragged over it. */
export function useDrop(enabled: boolean, onDrop: (picked: Promise<Picked[]>) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!enabled || !event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setDragging(event.type === 'dragover');
    if (event.type !== 'drop') return;
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    onDrop(Promise.all(entries.map(fromEntry)).then((found) => found.flat()));
  });
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => handle(event), { signal: stop.signal });
    }
    return () => stop.abort();
  }, []);
  return isDragging;
}
