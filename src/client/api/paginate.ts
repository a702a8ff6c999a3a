import type { Page, PageQuery } from '../../protocol/fields.js';
import { API_LIMITS } from '../../protocol/limits.js';

/**
 * Every row of a list, a page at a time.
 *
 * @example for await (const skill of paginate((page) => client.skills.list(page))) console.log(skill.name);
 */
export async function* paginate<Row>(list: (page: PageQuery) => Promise<Page<Row>>): AsyncGenerator<Row> {
  let cursor: string | undefined;
  do {
    const page = await list({ limit: API_LIMITS.pageSize, cursor });
    yield* page.data;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}
