// biome-ignore-all lint/suspicious/noArrayIndexKey: a row keeps its place while its text is typed
import { X } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import { IconButton } from '../../ui/button';
import { Section } from '../../ui/page';
import { TITLES } from '../fields';
import type { Editor } from './use-editor';

const LISTS = {
  examples: {
    noun: 'example',
    hint: 'What a customer might say when this skill is needed. Search learns from them, and the checks try each one before you publish.',
  },
  counter_examples: {
    noun: 'counter-example',
    hint: 'Words that sound close, but should not load this skill.',
  },
};

export function ExamplesTab({ editor }: { editor: Editor }) {
  return (
    <>
      <ExampleList editor={editor} field="examples" />
      <ExampleList editor={editor} field="counter_examples" />
    </>
  );
}

function ExampleList({ editor, field }: { editor: Editor; field: keyof typeof LISTS }) {
  const { noun, hint } = LISTS[field];
  const list = editor.values[field];
  const error = editor.errorOf(field);

  function type(index: number, text: string) {
    // Several lines pasted into the empty last row are several examples.
    const entries = index < list.length ? [text] : text.split(/\r?\n/).filter((line) => line.trim());
    const next = list.toSpliced(index, 1, ...entries);
    editor.draft.set(field, next.slice(0, next.findLastIndex(Boolean) + 1));
  }

  return (
    <Section title={TITLES[field]} hint={hint}>
      <ul className="list examples">
        {(editor.canEdit ? [...list, ''] : list).map((text, index) => (
          <li key={index}>
            <textarea
              rows={1}
              aria-label={index < list.length ? `${noun} ${index + 1}` : `New ${noun}`}
              placeholder={index < list.length ? undefined : 'Add a customer’s words…'}
              readOnly={!editor.canEdit}
              value={text}
              onChange={(event) => type(index, event.target.value)}
              onKeyDown={nextRowOnEnter}
            />
            {editor.canEdit && index < list.length && (
              <IconButton
                small
                icon={X}
                label={`Remove ${noun} ${index + 1}`}
                onClick={() => editor.draft.set(field, list.toSpliced(index, 1))}
              />
            )}
          </li>
        ))}
        {!editor.canEdit && list.length === 0 && <li className="muted">None</li>}
      </ul>
      {error && <p className="danger-text small">{error}</p>}
    </Section>
  );
}

function nextRowOnEnter(event: KeyboardEvent<HTMLElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.closest('li')?.nextElementSibling?.querySelector('textarea')?.focus();
}
