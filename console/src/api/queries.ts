import {
  keepPreviousData,
  notifyManager,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useMemo } from 'react';
import type { Page } from '#protocol/fields';
import { API_LIMITS } from '#protocol/limits';
import type { AnswerOf, Route } from '#protocol/routes/route';
import { call, type Input, isRefusal } from './call';

// A save's answer must reach the page in the same render as the clearing of its draft.
notifyManager.setScheduler(queueMicrotask);

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The registry may be on this very computer, so being offline says nothing.
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    mutations: { networkMode: 'always' },
  },
});

interface ReadOptions {
  enabled?: boolean;
  refetchInterval?: number | false;
  /** Shows the last answer while the one for new input loads. */
  keepPrevious?: boolean;
}

type RowOf<R extends Route> = AnswerOf<R> extends Page<infer Row> ? Row : never;

function settings({ keepPrevious, ...options }: ReadOptions) {
  return { ...options, placeholderData: keepPrevious ? keepPreviousData : undefined };
}

export function keyOf<R extends Route>(route: R, input: Input<R>) {
  return [route.method, route.path, input];
}

export function useApi<R extends Route>(route: R, input: Input<R> = {}, options: ReadOptions = {}) {
  return useQuery<AnswerOf<R>>({
    queryKey: keyOf(route, input),
    queryFn: ({ signal }) => call(route, input, signal),
    ...(settings(options) as object),
  });
}

/** A list, a page at a time. `rows` has those loaded so far. */
export function usePages<R extends Route>(route: R, input: Input<R> = {}, options: ReadOptions = {}) {
  const query = useInfiniteQuery({
    queryKey: [...keyOf(route, input), 'pages'],
    queryFn: ({ pageParam, signal }) => readPage(route, input, { cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
    ...(settings(options) as object),
  });
  const rows = useMemo(() => query.data?.pages.flatMap((page) => page.data) ?? [], [query.data]);
  return { ...query, rows };
}

/** Every row of a list that stays short. A new `asOf` has it read afresh, with nothing older shown meanwhile. */
export function useAll<R extends Route>(
  route: R,
  input: Input<R> = {},
  { asOf, ...options }: ReadOptions & { asOf?: string } = {},
) {
  return useQuery<RowOf<R>[]>({
    queryKey: [...keyOf(route, input), 'all', asOf],
    queryFn: ({ signal }) => readAll(route, input, signal),
    ...(settings(options) as object),
  });
}

export async function readAll<R extends Route>(route: R, input: Input<R> = {}, signal?: AbortSignal) {
  const rows: RowOf<R>[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage(route, input, { cursor, limit: API_LIMITS.pageSize }, signal);
    rows.push(...page.data);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return rows;
}

async function readPage<R extends Route>(route: R, input: Input<R>, paging: object, signal?: AbortSignal) {
  const query = { ...input.query, ...paging } as Input<R>['query'];
  return (await call(route, { ...input, query }, signal)) as AnswerOf<R> & Page<RowOf<R>>;
}

/** A write. Whether it succeeds or is refused, all that is on screen is then read again. */
export function useAction<Result, Argument = void>(
  action: (argument: Argument) => Promise<Result>,
  handlers: { onSuccess?(result: Result, argument: Argument): void; onError?(error: Error): void } = {},
) {
  return useMutation({
    mutationFn: action,
    ...handlers,
    onSettled: () => void queryClient.invalidateQueries(),
  });
}
