import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useLocation } from 'wouter';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { call } from '../../api/call';
import { useAction } from '../../api/queries';
import { useCan } from '../../session/identity';
import { fieldError } from '../../ui/field';
import { toast } from '../../ui/toast';
import { useDraft } from '../../ui/use-draft';
import { BLANK, fieldsOf, type Skill, type SkillFields, tidy } from '../fields';
import { remember } from '../skill-data';
import { useLiveCheck } from './use-live-check';

export type Editor = ReturnType<typeof useEditor>;

/** One skill's fields as the user has them, and the way to save them. */
export function useEditor(skill: Skill | undefined) {
  const canEdit = useCan(skillRoutes.update);
  const saved = useMemo(() => (skill ? fieldsOf(skill.latest) : BLANK), [skill]);
  const draft = useDraft(`skill/${skill?.id ?? 'new'}`, saved);
  const check = useLiveCheck(skill, draft, canEdit);
  const [isMerging, setMerging] = useState(false);
  const [, navigate] = useLocation();

  const saving = useAction(
    (changes: Partial<SkillFields>) =>
      skill
        ? call(skillRoutes.update, { id: skill.id, ifMatch: skill.etag, body: tidy(changes) })
        : call(skillRoutes.create, { body: { ...BLANK, ...tidy(changes) } }),
    {
      onSuccess(result, changes) {
        remember(result);
        toast(
          result.dirty
            ? `Saved as v${result.latest.number}. It is not published yet.`
            : 'Saved. Nothing changed.',
        );
        if (skill) return draft.settle(changes, fieldsOf(result.latest));
        draft.discard();
        navigate(`/skills/${result.id}`, { replace: true });
      },
    },
  );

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
    skill,
    canEdit,
    draft,
    values: canEdit ? draft.values : saved,
    check,
    save,
    isSaving: saving.isPending,
    saveError: draft.isChanged ? saving.error : null,
    clearSaveError: saving.reset,
    isMerging,
    setMerging,
    /** The registry's objection to the field as it now stands. */
    errorOf(field: keyof SkillFields): string | undefined {
      const isAsSent = saving.variables?.[field] === draft.changes[field];
      return fieldError(check.error, field) ?? (isAsSent ? fieldError(saving.error, field) : undefined);
    },
  };
}
