import type { PromptBlockRecord } from '#protocol/prompt-blocks';
import type { Tagged } from '#protocol/routes/route';
import { Diff } from '../../ui/diff';

export type Block = Tagged<PromptBlockRecord>;

export interface BlockFields {
  name: string;
  content: string;
}

export const BLANK: BlockFields = { name: '', content: '' };
const TITLES = { name: 'Name', content: 'Text' };

export function fieldsOf({ name, content }: BlockFields): BlockFields {
  return { name, content };
}

export function describeField(field: string, value: unknown) {
  return { title: TITLES[field as keyof BlockFields], text: String(value) };
}

export function BlockDiff({ before, after }: { before: BlockFields | null; after: BlockFields }) {
  const old = before ?? BLANK;
  const fields = (['name', 'content'] as const).filter((field) => old[field] !== after[field]);
  if (fields.length === 0) return <p className="muted">No difference.</p>;
  return (
    <div className="stack tight">
      {fields.map((field) => (
        <Diff key={field} title={TITLES[field]} before={old[field]} after={after[field]} />
      ))}
    </div>
  );
}
