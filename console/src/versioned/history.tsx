import { History as HistoryIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { auditRoutes } from '#protocol/routes/audit-routes';
import type { AnswerOf } from '#protocol/routes/route';
import type { VersionFate, VersionHead } from '#protocol/versions';
import { useApi, usePages } from '../api/queries';
import { useCan } from '../session/identity';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { useParam } from '../ui/hooks';
import { Empty, Loaded } from '../ui/states';
import { LoadMore } from '../ui/table';
import { Time } from '../ui/time';
import type { Versioned, VersionedRoutes } from './record';
import { RollbackButton } from './rollback-button';

const NOTHING = '0';
const STANDINGS = {
  active: <Badge tone="success">Active</Badge>,
  superseded: null,
  rolled_back: <Badge tone="warning">Rolled back</Badge>,
  recalled: <Badge tone="warning">Recalled</Badge>,
  never_published: <Badge>Never published</Badge>,
};

interface HistoryProps<Version> {
  routes: VersionedRoutes;
  record: Versioned;
  /** Above the versions. */
  status?: ReactNode;
  compare(before: Version | null, after: Version): ReactNode;
  onActivate(version: Version): void;
  /** Puts the version's text into the editor. Absent while that would overwrite unsaved text. */
  onEdit: ((version: Version) => void) | undefined;
}

/** Every version, and the changes between any two. */
export function History<Version extends AnswerOf<VersionedRoutes['version']>>(props: HistoryProps<Version>) {
  const versions = usePages(props.routes.versions, { id: props.record.id });
  const rows: (VersionHead & VersionFate)[] = versions.rows;
  return (
    <Loaded query={versions}>
      {() =>
        rows.length === 0 ? (
          <Empty icon={HistoryIcon} title="No versions yet">
            Each publish makes a version that you can compare and go back to.
          </Empty>
        ) : (
          <Versions {...props} rows={rows} more={<LoadMore query={versions} />} />
        )
      }
    </Loaded>
  );
}

function Versions<Version extends VersionHead>(
  props: HistoryProps<Version> & { rows: (VersionHead & VersionFate)[]; more: ReactNode },
) {
  const { routes, record, status, compare, onActivate, onEdit, rows, more } = props;
  const canActivate = useCan(routes.activate);
  const [path] = useLocation();
  const numbers = rows.map(({ number }) => String(number));
  const [to, setTo] = useParam('to', numbers[0] ?? NOTHING);
  const previous = numbers.find((number) => Number(number) < Number(to));
  const [from, setFrom] = useParam('from', previous ?? String(Number(to) - 1));
  const after = useApi(routes.version, { id: record.id, version: to });
  const before = useApi(routes.version, { id: record.id, version: from }, { enabled: from !== NOTHING });
  const notes = useReleaseNotes(record.id);
  const chosen = after.data as Version | undefined;

  const select = (label: string, value: string, options: string[], onChange: (value: string) => void) => (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {[...new Set([...options, value])].map((number) => (
        <option key={number} value={number}>
          {number === NOTHING ? 'nothing' : `v${number}`}
        </option>
      ))}
    </select>
  );

  return (
    <div className="history">
      <div className="stack">
        <RollbackButton routes={routes} record={record} />
        {status}
        <ol className="versions" aria-label="Versions">
          {rows.map((version) => (
            <li key={version.id}>
              <Link
                replace
                href={`${path}?to=${version.number}`}
                aria-current={String(version.number) === to}
              >
                <VersionRow {...version} note={notes.get(version.number) ?? version.note} />
              </Link>
            </li>
          ))}
        </ol>
        {more}
      </div>
      <div className="stack">
        <div className="row between">
          <div className="row">
            Changes from {select('From version', from, [...numbers, NOTHING], setFrom)} to{' '}
            {select('To version', to, numbers, setTo)}
          </div>
          <div className="row">
            {onEdit && chosen && chosen.id !== record.latest?.id && (
              <Button onClick={() => onEdit(chosen)}>Edit from v{to}</Button>
            )}
            {canActivate && chosen && chosen.id !== record.active?.id && (
              <Button onClick={() => onActivate(chosen)}>Make v{to} active…</Button>
            )}
          </div>
        </div>
        <Loaded query={{ ...after, data: chosen }}>
          {(newer) =>
            from === NOTHING ? (
              compare(null, newer)
            ) : (
              <Loaded query={before}>{(older) => compare(older as VersionHead as Version, newer)}</Loaded>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}

/** By version. The note of a publish is in the audit log, since the version itself never changes. */
function useReleaseNotes(id: string): Map<number | null, string | null> {
  const query = { target_id: id, action: 'publish' };
  const entries = useApi(auditRoutes.list, { query }, { enabled: useCan(auditRoutes.list) }).data?.data ?? [];
  return new Map(
    entries
      .filter(({ note }) => note)
      .toReversed()
      .map(({ to_version, note }) => [to_version, note]),
  );
}

function VersionRow(version: VersionHead & VersionFate) {
  const { number, standing, note, created_by, created_at, published, rolled_back } = version;
  const events = [
    // An agent's version is made by its publish.
    ['Saved', published?.at !== created_at && { by: created_by, at: created_at }],
    ['Published', published],
    [standing === 'recalled' ? 'Unpublished' : 'Rolled back', rolled_back],
  ] as const;
  return (
    <>
      <span className="row between">
        <strong>v{number}</strong> {STANDINGS[standing]}
      </span>
      <span className="small">{note}</span>
      {events.map(
        ([verb, act]) =>
          act && (
            <span key={verb} className="muted small">
              {verb} by {act.by} <Time at={act.at} />
            </span>
          ),
      )}
    </>
  );
}
