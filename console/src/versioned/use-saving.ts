import { useEffect, useEffectEvent, useState } from 'react';
import { useAction } from '../api/queries';
import { useCan } from '../session/identity';
import { fieldError } from '../ui/field';
import { type Draft, useDraft } from '../ui/use-draft';

export type Saving<Fields extends object> = ReturnType<typeof useSaving<Fields>>;

/** A record's fields as the user has them, and the way to save them. `write` resolves to the saved fields. */
export function useSaving<Fields extends object>(
  name: string,
  saved: Fields,
  write: (changes: Partial<Fields>) => Promise<Fields>,
) {
  const canEdit = useCan('editor');
  const [isMerging, setMerging] = useState(false);
  const saving = useAction(write, { onSuccess: (result, changes): void => draft.settle(changes, result) });
  const draft: Draft<Fields> = useDraft(name, saved, saving.isPending);

  /** Runs `then` once nothing is unsaved. */
  function save(then?: () => void): void {
    if (!canEdit || saving.isPending) return;
    if (draft.conflicts.length > 0) setMerging(true);
    else if (draft.isChanged)
      saving.mutate(draft.changes, { onSuccess: then, onError: () => scrollTo(0, 0) });
    else then?.();
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!document.querySelector('dialog')) save();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);

  return {
    canEdit,
    draft,
    saved,
    values: canEdit ? draft.values : saved,
    isChanged: canEdit && draft.isChanged,
    save,
    isSaving: saving.isPending,
    saveError: draft.isChanged ? saving.error : null,
    clearSaveError: saving.reset,
    isMerging,
    setMerging,
    /** The registry's objection to the field, until the user changes it. */
    errorOf: (field: keyof Fields & string) =>
      saving.variables?.[field] === draft.changes[field] ? fieldError(saving.error, field) : undefined,
  };
}
