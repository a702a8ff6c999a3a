import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { auditRoutes } from '#protocol/routes/audit-routes';
import { skillRoutes } from '#protocol/routes/skill-routes';
import type { SkillVersion } from '#protocol/skills';
import type { VersionFate } from '#protocol/versions';
import { useApi, usePages } from '../../api/queries';
import { useCan } from '../../session/identity';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { useParam } from '../../ui/hooks';
import { Loaded } from '../../ui/states';
import { LoadMore } from '../../ui/table';
import { Time } from '../../ui/time';
import type { Editor } from '../editor/use-editor';
import { FIELD_NAMES, type Skill } from '../fields';
import { PublishDialog } from '../publishing/publish-dialog';
import { RollbackButton, SkillRollout } from '../publishing/standing';
import { VersionDiff } from './version-diff';

const STANDINGS = {
  active: <Badge tone="success">Active</Badge>,
  superseded: null,
  rolled_back: <Badge tone="warning">Rolled back</Badge>,
  recalled: <Badge tone="warning">Recalled</Badge>,
  never_published: <Badge>Never published</Badge>,
};

export function HistoryTab({ skill, editor }: { skill: Skill; editor: Editor }) {
  const { id } = skill;
  const canPublish = useCan(skillRoutes.activate);
  const [, navigate] = useLocation();
  const [activating, setActivating] = useState<SkillVersion>();
  const versions = usePages(skillRoutes.versions, { id });
  const numbers = versions.rows.map(({ number }) => String(number));
  const [to, setTo] = useParam('to', String(skill.latest.number));
  const [from, setFrom] = useParam(
    'from',
    numbers.includes(to) ? (numbers[numbers.indexOf(to) + 1] ?? earlier(to)) : earlier(to),
  );
  const after = useApi(skillRoutes.version, { id, version: to });
  const before = useApi(skillRoutes.version, { id, version: from }, { enabled: from !== '0' });
  const notes = useReleaseNotes(id);

  function editFrom(version: SkillVersion) {
    for (const field of FIELD_NAMES) editor.draft.set(field, version[field]);
    navigate(`/skills/${id}`);
  }
  const select = (label: string, value: string, options: string[], onChange: (value: string) => void) => (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {[...new Set([...options, value])].map((number) => (
        <option key={number} value={number}>
          {number === '0' ? 'nothing' : `v${number}`}
        </option>
      ))}
    </select>
  );

  return (
    <Loaded query={versions}>
      {() => (
        <div className="history">
          <div className="stack">
            <RollbackButton skill={skill} />
            <SkillRollout skill={skill} />
            <ol className="versions" aria-label="Versions">
              {versions.rows.map((version) => (
                <li key={version.id}>
                  <Link
                    replace
                    href={`/skills/${id}/history?to=${version.number}`}
                    aria-current={String(version.number) === to}
                  >
                    <VersionRow version={version} releaseNote={notes.get(version.number)} />
                  </Link>
                </li>
              ))}
            </ol>
            <LoadMore query={versions} />
          </div>
          <div className="stack">
            <div className="row between">
              <div className="row">
                Changes from {select('From version', from, [...numbers, '0'], setFrom)} to{' '}
                {select('To version', to, numbers, setTo)}
              </div>
              <div className="row">
                {editor.canEdit &&
                  after.data &&
                  after.data.id !== skill.latest.id &&
                  !editor.draft.isChanged && (
                    <Button onClick={() => editFrom(after.data)}>Edit from v{to}</Button>
                  )}
                {canPublish && after.data && after.data.id !== skill.active?.id && (
                  <Button onClick={() => setActivating(after.data)}>Make v{to} active…</Button>
                )}
              </div>
            </div>
            <Loaded query={after}>
              {(newer) =>
                from === '0' ? (
                  <VersionDiff before={null} after={newer} />
                ) : (
                  <Loaded query={before}>{(older) => <VersionDiff before={older} after={newer} />}</Loaded>
                )
              }
            </Loaded>
          </div>
          {activating && (
            <PublishDialog skill={skill} version={activating} onClose={() => setActivating(undefined)} />
          )}
        </div>
      )}
    </Loaded>
  );
}

function earlier(number: string): string {
  return String(Number(number) - 1);
}

/** By version. The note of a publish is in the audit log, since the version itself never changes. */
function useReleaseNotes(id: string): Map<number | null, string | null> {
  const query = { target_id: id, action: 'skill.publish' };
  const entries = useApi(auditRoutes.list, { query }, { enabled: useCan(auditRoutes.list) }).data?.data ?? [];
  return new Map(
    entries
      .filter(({ note }) => note)
      .toReversed()
      .map(({ to_version, note }) => [to_version, note]),
  );
}

function VersionRow({
  version,
  releaseNote,
}: {
  version: SkillVersion & VersionFate;
  releaseNote?: string | null;
}) {
  const { number, standing, note, created_by, created_at, published, rolled_back } = version;
  const events = [
    ['Saved', { by: created_by, at: created_at }],
    ['Published', published],
    [standing === 'recalled' ? 'Unpublished' : 'Rolled back', rolled_back],
  ] as const;
  return (
    <>
      <span className="row between">
        <strong>v{number}</strong> {STANDINGS[standing]}
      </span>
      <span className="small">{releaseNote ?? note}</span>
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
