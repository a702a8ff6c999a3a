import type { LucideIcon } from 'lucide-react';

interface FileButtonProps {
  label: string;
  icon: LucideIcon;
  accept?: string;
  multiple?: boolean;
  folder?: boolean;
  onPick(files: FileList | null): void;
}

export function FileButton({ label, icon: Icon, folder, onPick, ...props }: FileButtonProps) {
  return (
    <label className="button file-button">
      <Icon />
      {label}
      <input
        type="file"
        className="visually-hidden"
        {...props}
        {...(folder && { webkitdirectory: '' })}
        onChange={({ target }) => {
          onPick(target.files);
          // Otherwise the same file could not be picked twice.
          target.value = '';
        }}
      />
    </label>
  );
}
