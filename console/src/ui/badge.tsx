import { X } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'success' | 'warning' | 'danger' | 'accent';

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}

/** A filter that is in force, with the button that lifts it. */
export function FilterChip({ onClear, children }: { onClear(): void; children: string }) {
  return (
    <button
      type="button"
      className="chip tone-accent"
      aria-label={`Clear the filter: ${children}`}
      onClick={onClear}
    >
      <span className="truncate">{children}</span>
      <X />
    </button>
  );
}

/** Where a skill, a prompt block or an agent stands. */
export function StatusBadge({ record }: { record: { dirty: boolean; active: { number: number } | null } }) {
  if (!record.active) return <Badge>Unpublished</Badge>;
  if (record.dirty) return <Badge tone="warning">Changed since v{record.active.number}</Badge>;
  return <Badge tone="success">Published v{record.active.number}</Badge>;
}
