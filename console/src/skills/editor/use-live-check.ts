import { useMemo } from 'react';
import { checkRoutes } from '#protocol/routes/check-routes';
import { useApi } from '../../api/queries';
import { useDebounced } from '../../ui/hooks';
import type { Draft } from '../../ui/use-draft';
import { BLANK, type Skill, type SkillFields, tidy } from '../fields';

const PAUSE_MS = 700;

/** The registry's checks of the unsaved text, run whenever typing pauses. */
export function useLiveCheck(skill: Skill | undefined, draft: Draft<SkillFields>, enabled: boolean) {
  // An upload's name is enough to check the links to it.
  const files = draft.changes.files?.map((file) => (file.base64 ? { path: file.path, text: '' } : file));
  const typed = JSON.stringify(tidy({ ...draft.changes, files }));
  const settled = useDebounced(typed, PAUSE_MS);
  const changes: Partial<SkillFields> = useMemo(() => JSON.parse(settled), [settled]);
  const isReady = Boolean(skill || (changes.name && changes.description && changes.instructions));

  const existing = useApi(
    checkRoutes.skill,
    { id: skill?.id, body: { version: skill?.latest.id, changes: settled === '{}' ? undefined : changes } },
    { enabled: enabled && Boolean(skill), keepPrevious: true },
  );
  const fresh = useApi(
    checkRoutes.newSkill,
    { body: { skill: { ...BLANK, ...changes } } },
    { enabled: enabled && !skill && isReady, keepPrevious: true },
  );
  const { data, error, isPlaceholderData } = skill ? existing : fresh;
  return { report: data, error, isReady, isBehind: typed !== settled || isPlaceholderData };
}
