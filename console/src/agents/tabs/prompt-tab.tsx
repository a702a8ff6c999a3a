import { ArrowDown, ArrowUp, X } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { Badge, StatusBadge } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import type { TabProps } from '../agent-fields';
import { PromptEditor } from '../prompt-editor';
import { useBlockLibrary, useNames } from '../use-library';

export function PromptTab({ agent, saving }: TabProps) {
  const blocks = useBlockLibrary();
  return (
    <>
      <PromptEditor
        label="System prompt"
        hint="Sent with every request. Keep what only some conversations need in a skill."
        placeholder="You are the support agent of…"
        value={saving.values.system_prompt}
        error={saving.errorOf('system_prompt')}
        onChange={saving.canEdit ? (text) => saving.draft.set('system_prompt', text) : undefined}
      />
      <Section
        title="Prompt blocks"
        hint="Text that agents share, added after the prompt in this order. A block’s new version arrives when you publish the agent."
      >
        <Loaded query={blocks.query}>{() => <Blocks agent={agent} saving={saving} />}</Loaded>
      </Section>
    </>
  );
}

function Blocks({ agent, saving: { values, draft, canEdit } }: TabProps) {
  const { byId } = useBlockLibrary();
  const nameOf = useNames();
  const [chosenId, setChosenId] = useState('');
  const ids = values.prompt_blocks.map(({ block_id }) => block_id);
  const others = [...byId.values()].filter(({ id }) => !ids.includes(id));
  const chosen = others.find(({ id }) => id === chosenId);

  function set(next: string[]) {
    draft.set(
      'prompt_blocks',
      next.map((block_id) => ({ block_id })),
    );
  }
  const mover = (id: string, to: number) => ({
    small: true,
    disabled: to < 0 || to === ids.length,
    onClick: () => set(ids.filter((other) => other !== id).toSpliced(to, 0, id)),
  });

  return (
    <>
      {ids.length > 0 && (
        <ol className="list agent-blocks" aria-label="Prompt blocks">
          {ids.map((id, index) => {
            const block = byId.get(id);
            const name = nameOf(id);
            const pin = agent.active?.prompt_blocks.find(({ block_id }) => block_id === id);
            return (
              <li key={id}>
                <span className="grow truncate">
                  {block ? <Link href={`/agents/blocks/${id}`}>{name}</Link> : name}
                </span>
                {!block ? (
                  <Badge tone="warning">Deleted</Badge>
                ) : pin && block.active && pin.version_id !== block.active.id ? (
                  <Badge tone="warning">v{block.active.number} is not live here yet</Badge>
                ) : (
                  <StatusBadge record={block} />
                )}
                {canEdit && (
                  <span className="row">
                    <IconButton icon={ArrowUp} label={`Move ${name} up`} {...mover(id, index - 1)} />
                    <IconButton icon={ArrowDown} label={`Move ${name} down`} {...mover(id, index + 1)} />
                    <IconButton
                      small
                      icon={X}
                      label={`Remove ${name}`}
                      onClick={() => set(ids.toSpliced(index, 1))}
                    />
                  </span>
                )}
              </li>
            );
          })}
        </ol>
      )}
      {canEdit ? (
        <div className="row">
          {others.length > 0 && (
            <select
              aria-label="Add a prompt block"
              value={chosen?.id ?? ''}
              onChange={(event) => setChosenId(event.target.value)}
            >
              <option value="">Add a prompt block…</option>
              {others.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          )}
          {chosen && <Button onClick={() => set([...ids, chosen.id])}>Add</Button>}
          <Link className="small" href="/agents/blocks/new">
            Write a new block
          </Link>
        </div>
      ) : (
        ids.length === 0 && <p className="muted">None.</p>
      )}
    </>
  );
}
