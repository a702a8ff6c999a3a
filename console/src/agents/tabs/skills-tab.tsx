import { BookOpen, SearchX } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { Link } from 'wouter';
import type { SkillSummary } from '#protocol/skills';
import { Badge, StatusBadge } from '../../ui/badge';
import { Button, LinkButton } from '../../ui/button';
import { SearchBox } from '../../ui/field';
import { count, formatNumber } from '../../ui/format';
import { useParam } from '../../ui/hooks';
import { ErrorNotice } from '../../ui/notice';
import { Empty, Loaded, Loading } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { skillIdsOf, type TabProps } from '../agent-fields';
import { useNames, useSkillLibrary } from '../use-library';

const PAGE_ROWS = 50;

export function SkillsTab({ saving: { values, saved, draft, canEdit } }: TabProps) {
  const library = useSkillLibrary();
  const nameOf = useNames(true);
  const [startsEmpty] = useState(canEdit && values.skills.length === 0);
  const [show, setShow] = useParam<'attached' | 'all'>('show', startsEmpty ? 'all' : 'attached');
  const [search, setSearch] = useParam('q', '');
  const [shown, setShown] = useState(PAGE_ROWS);
  const words = useDeferredValue(search.trim().toLowerCase());
  const attached = new Set(skillIdsOf(values));
  const stored = new Set(skillIdsOf(saved));

  const matching = useMemo(() => {
    const terms = words.split(/\s+/);
    return library.query.rows.filter(({ name, latest }) => {
      const text = words && `${name} ${latest.description}`.toLowerCase();
      return terms.every((term) => text.includes(term));
    });
  }, [library.query.rows, words]);
  const missing =
    library.isComplete && !words
      ? [...new Set([...stored, ...attached])].filter((id) => !library.byId.has(id))
      : [];
  // A row that was unticked stays until the save, so that it can be ticked again.
  const ids = [...missing, ...matching.map(({ id }) => id)].filter(
    (id) => show === 'all' || attached.has(id) || stored.has(id),
  );
  const addable = ids.filter((id) => !attached.has(id));
  const removable = ids.filter((id) => attached.has(id));

  function change(changed: string[], attach: boolean) {
    const next = new Set(attached);
    for (const id of changed) next[attach ? 'add' : 'delete'](id);
    // In the saved order, so that undoing a change leaves nothing unsaved.
    const ordered = new Set([...[...stored].filter((id) => next.has(id)), ...next]);
    draft.set(
      'skills',
      [...ordered].map((skill_id) => ({ skill_id })),
    );
  }
  const options = [
    { value: 'attached', label: `Attached · ${formatNumber(attached.size)}` },
    { value: 'all', label: 'All skills' },
  ] as const;
  const isAdding = show === 'all' && addable.length > 0;
  const bulk = isAdding ? addable : removable;

  return (
    <div className="stack">
      <div className="row">
        <SearchBox label="Search skills" value={search} onChange={setSearch} />
        {canEdit && <Segmented label="Show" value={show} options={options} onChange={setShow} />}
        {canEdit && library.isComplete && bulk.length > 1 && (
          <Button className="skill-total" onClick={() => change(bulk, isAdding)}>
            {isAdding ? 'Attach' : 'Remove'} all {formatNumber(bulk.length)}
          </Button>
        )}
      </div>
      <Loaded query={library.query}>
        {() => (
          <>
            {ids.length > 0 && (
              <ul className="list agent-skills" aria-label="Skills">
                {ids.slice(0, shown).map((id) => (
                  <li key={id}>
                    {canEdit && (
                      <input
                        type="checkbox"
                        aria-label={`Attach ${nameOf(id)}`}
                        checked={attached.has(id)}
                        onChange={(event) => change([id], event.target.checked)}
                      />
                    )}
                    <SkillRow name={nameOf(id)} skill={library.byId.get(id)} />
                  </li>
                ))}
              </ul>
            )}
            {ids.length > shown && (
              <Button className="load-more" onClick={() => setShown(shown * 2)}>
                Show more of {count(ids.length, 'skill')}
              </Button>
            )}
            <ErrorNotice title="Some skills could not be loaded" error={library.query.error} />
            {library.query.hasNextPage && !library.query.error && <Loading />}
            {library.isComplete && ids.length === 0 && (
              <NoRows isSearch={words !== ''} hasSkills={library.byId.size > 0 || !canEdit} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function SkillRow({ name, skill }: { name: string; skill: SkillSummary | undefined }) {
  return (
    <>
      <div className="grow">
        <p className="truncate">{skill ? <Link href={`/skills/${skill.id}`}>{name}</Link> : name}</p>
        <p className="muted small truncate">
          {skill?.latest.description ?? 'It was deleted, or your role cannot see it.'}
        </p>
      </div>
      {skill ? <StatusBadge record={skill} /> : <Badge tone="warning">Skipped</Badge>}
    </>
  );
}

function NoRows({ isSearch, hasSkills }: { isSearch: boolean; hasSkills: boolean }) {
  if (isSearch)
    return (
      <Empty icon={SearchX} title="No skill matches">
        Search looks in names and descriptions.
      </Empty>
    );
  return (
    <Empty
      icon={BookOpen}
      title={hasSkills ? 'No skills attached' : 'No skills yet'}
      actions={!hasSkills && <LinkButton href="/skills">Write or import some</LinkButton>}
    >
      An agent can load only the skills that it has.
    </Empty>
  );
}
