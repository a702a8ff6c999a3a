import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePages } from '../api/queries';
import { Badge, StatusBadge } from '../ui/badge';
import { SearchBox } from '../ui/field';
import { useDebounced, useParam } from '../ui/hooks';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { LoadMore, Table } from '../ui/table';
import { Tabs } from '../ui/tabs';
import { Time } from '../ui/time';
import { draftNameOf, useHasDraft } from '../ui/use-draft';
import type { VersionedRoutes } from '../versioned/record';

const LISTS = {
  agent: { href: '/agents', label: 'Agents' },
  block: { href: '/agents/blocks', label: 'Prompt blocks' },
};

interface ListProps {
  kind: keyof typeof LISTS;
  routes: VersionedRoutes;
  actions: ReactNode;
  empty: ReactNode;
}

/** The agents, or the prompt blocks. */
export function RecordList({ kind, routes, actions, empty }: ListProps) {
  const { href, label } = LISTS[kind];
  const [search, setSearch] = useParam('q', '');
  const q = useDebounced(search.trim()) || undefined;
  const list = usePages(routes.list, { query: { q } }, { keepPrevious: true });
  return (
    <Page title="Agents" actions={actions} tabs={<Tabs label="Lists" tabs={Object.values(LISTS)} />}>
      <Loaded query={list}>
        {() =>
          list.rows.length === 0 && !search && !q && !list.isPlaceholderData ? (
            empty
          ) : (
            <div className="stack">
              <div className="row">
                <SearchBox label={`Search ${label.toLowerCase()}`} value={search} onChange={setSearch} />
              </div>
              {list.rows.length === 0 ? (
                <Empty icon={SearchX} title="Nothing matches" />
              ) : (
                <Table
                  label={label}
                  rows={list.rows}
                  rowKey={({ id }) => id}
                  columns={[
                    { title: 'Name', cell: ({ id, name }) => <Link href={`${href}/${id}`}>{name}</Link> },
                    {
                      title: 'Status',
                      className: 'fit',
                      cell: (row) => (
                        <>
                          <StatusBadge record={row} /> <Unsaved name={draftNameOf(kind, row.id)} />
                        </>
                      ),
                    },
                    {
                      title: 'Changed',
                      className: 'fit wide-only muted',
                      cell: (row) => <Time at={row.updated_at} />,
                    },
                  ]}
                />
              )}
              <LoadMore query={list} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Unsaved({ name }: { name: string }) {
  return useHasDraft(name) && <Badge tone="accent">Unsaved</Badge>;
}
