import { Plus, X } from 'lucide-react';
import { Link } from 'wouter';
import { useAction } from '../api/queries';
import { Button } from '../ui/button';
import { ErrorNotice, Notice } from '../ui/notice';
import { type ExampleKind, keepExample } from './keep-example';

const NOUNS = { examples: 'an example', counter_examples: 'a counter-example' };

export type Keeper = ReturnType<typeof useKeeper>;

export function useKeeper(words: string) {
  const action = useAction((keep: { id: string; kind: ExampleKind; words: string }) =>
    keepExample(keep.id, keep.kind, keep.words),
  );
  return { words, action };
}

export function KeepButtons({ keeper, id, name }: { keeper: Keeper; id: string; name: string }) {
  const { words, action } = keeper;
  const button = (kind: ExampleKind) => ({
    small: true,
    busy: action.isPending && action.variables.id === id && action.variables.kind === kind,
    onClick: () => action.mutate({ id, kind, words }),
  });
  return (
    <div className="row">
      <Button
        {...button('examples')}
        icon={Plus}
        aria-label={`Keep as an example of ${name}`}
        title="These words should load this skill"
      >
        Example
      </Button>
      <Button
        {...button('counter_examples')}
        icon={X}
        variant="quiet"
        aria-label={`Keep as a counter-example of ${name}`}
        title="These words should not load this skill"
      >
        Counter-example
      </Button>
    </div>
  );
}

/** What became of the last click, for as long as the words are the same. */
export function KeepOutcome({ keeper: { words, action } }: { keeper: Keeper }) {
  if (action.variables?.words !== words) return null;
  if (!action.data) return <ErrorNotice title="Not kept" error={action.error} />;
  const { skill, isNew } = action.data;
  const what = `${NOUNS[action.variables.kind]} of ${skill.name}`;
  return (
    <Notice tone="success" title={isNew ? `Kept as ${what}` : `Already ${what}`}>
      {skill.dirty && `It is in v${skill.latest.number}, which is not published yet. `}
      <Link href={`/skills/${skill.id}/examples`}>Open the skill</Link>
    </Notice>
  );
}
