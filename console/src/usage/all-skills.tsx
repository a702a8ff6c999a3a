import { useQuery } from '@tanstack/react-query';
import { Link, useSearchParams } from 'wouter';
import { usageRoutes } from '#protocol/routes/usage-routes';
import type { SkillUsage, UsageFilter } from '#protocol/usage';
import { call } from '../api/call';
import { usePages } from '../api/queries';
import { formatNumber } from '../ui/format';
import { Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { type Column, LoadMore, Table } from '../ui/table';
import { MOST_LAYERS } from './layers';
import type { Period } from './period';
import { METRIC_COLUMNS, Trend } from './trend';

const PAGE_ROWS = 20;

export function AllSkills({ period, filter }: { period: Period; filter: UsageFilter }) {
  const query = { ...filter, interval: period.interval };
  const trend = useQuery({
    queryKey: ['usage', query],
    // The busiest skills are read one by one, since a row for every skill and day can pass the registry's limit.
    async queryFn({ signal }) {
      const busiest = await call(usageRoutes.skills, { query: { ...filter, limit: MOST_LAYERS } }, signal);
      const read = (skill_id?: string) => call(usageRoutes.series, { query: { ...query, skill_id } }, signal);
      const [usage, ...parts] = await Promise.all([
        read(),
        ...busiest.data.map(async ({ skill_id, name }) => ({ name, rows: (await read(skill_id)).series })),
      ]);
      return { usage, parts };
    },
  });
  return (
    <Loaded query={trend}>
      {({ usage, parts }) => (
        <>
          <Trend period={period} usage={usage} by="skill" parts={parts} />
          <div className={parts.length > 0 ? 'split' : undefined}>
            {parts.length > 0 && <MostLoaded filter={filter} />}
            <NeverLoaded filter={filter} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function MostLoaded({ filter }: { filter: UsageFilter }) {
  const list = usePages(usageRoutes.skills, { query: { ...filter, limit: PAGE_ROWS } });
  const [params] = useSearchParams();
  const columns: Column<SkillUsage>[] = [
    {
      title: 'Skill',
      className: 'anywhere',
      cell: ({ skill_id, name }) => (
        <Link href={`/usage?${new URLSearchParams([...params, ['skill', skill_id]])}`}>{name}</Link>
      ),
    },
    ...METRIC_COLUMNS,
  ];
  return (
    <Section title="Most loaded" hint="Choose a skill to compare its versions.">
      <Loaded query={list}>
        {() => (
          <Table
            label="Most loaded"
            columns={columns}
            rows={withoutRepeats(list.rows)}
            rowKey={({ skill_id }) => skill_id}
          />
        )}
      </Loaded>
      <LoadMore query={list} />
    </Section>
  );
}

function NeverLoaded({ filter }: { filter: UsageFilter }) {
  const list = usePages(usageRoutes.skills, { query: { ...filter, never_loaded: true, limit: PAGE_ROWS } });
  const total = list.data?.pages[0]?.total;
  return (
    <Section
      title={total ? `Never loaded · ${formatNumber(total)}` : 'Never loaded'}
      hint="Published, but not loaded in this period."
    >
      <Loaded query={list}>
        {() =>
          total ? (
            <ul className="list never-loaded" aria-label="Never loaded">
              {withoutRepeats(list.rows).map(({ skill_id, name }) => (
                <li key={skill_id}>
                  <Link className="truncate" href={`/skills/${skill_id}`}>
                    {name}
                  </Link>
                </li>
              ))}
            </ul>
          ) : (
            <p className="card muted">None.</p>
          )
        }
      </Loaded>
      <LoadMore query={list} />
    </Section>
  );
}

/** The order shifts as counts arrive, so a skill can come on two pages. */
function withoutRepeats(rows: SkillUsage[]): SkillUsage[] {
  return [...new Map(rows.map((row) => [row.skill_id, row])).values()];
}
