import { useEffect, useMemo } from 'react';
import { API_LIMITS } from '#protocol/limits';
import { promptBlockRoutes } from '#protocol/routes/prompt-block-routes';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { useAll, useApi, usePages } from '../api/queries';
import { useCan } from '../session/identity';

/** An agent holds only ids. This reads every skill's row, and gives each page as it arrives. */
export function useSkillLibrary(enabled = true) {
  const query = usePages(skillRoutes.list, { query: { limit: API_LIMITS.pageSize } }, { enabled });
  const { rows, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const loaded = rows.length;
  useEffect(() => {
    // Several parts of one page may ask for the same rows.
    if (enabled && loaded > 0 && hasNextPage && !isFetching && !isError)
      void fetchNextPage({ cancelRefetch: false });
  }, [enabled, loaded, hasNextPage, isFetching, isError, fetchNextPage]);
  const byId = useMemo(() => new Map(rows.map((skill) => [skill.id, skill])), [rows]);
  return { query, byId, isComplete: query.isSuccess && !hasNextPage };
}

export function useBlockLibrary() {
  const query = useAll(promptBlockRoutes.list);
  return { query, byId: new Map(query.data?.map((block) => [block.id, block])) };
}

/** Names a skill or a prompt block by its id, a deleted one too. */
export function useNames(withSkills: boolean): (id: string) => string {
  const enabled = useCan('editor');
  const deleted = { query: { deleted: true, limit: API_LIMITS.pageSize } };
  const skills = useSkillLibrary(withSkills);
  const blocks = useBlockLibrary();
  const gone = [
    useApi(skillRoutes.list, deleted, { enabled: enabled && withSkills }),
    useApi(promptBlockRoutes.list, deleted, { enabled }),
  ].flatMap(({ data }): { id: string; name: string }[] => data?.data ?? []);
  const isLoading = blocks.query.isPending || (withSkills && !skills.isComplete);
  return (id) =>
    (skills.byId.get(id) ?? blocks.byId.get(id) ?? gone.find((row) => row.id === id))?.name ??
    (isLoading ? '…' : id);
}
