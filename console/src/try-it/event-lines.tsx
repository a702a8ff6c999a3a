import type { DynamicToolUIPart } from 'ai';
import { BookOpen, BookX, LoaderCircle, RefreshCw, Wrench } from 'lucide-react';
import { Link } from 'wouter';
import type { SkillEvent, ToolEvent } from '#protocol/chat';
import { Verbatim } from '../agents/model-request';
import { Badge } from '../ui/badge';
import { formatNumber } from '../ui/format';

export const CAUSES = {
  model: 'chosen by the model',
  preload: 'preloaded from the customer’s words',
  host: 'loaded by your code',
};
const ICONS = { load: BookOpen, update: RefreshCw, withdraw: BookX };

/** `sent` is the text that the model got for a load that it asked for. */
export function SkillLine({ event, sent }: { event: SkillEvent; sent: unknown }) {
  const { event: kind, skill, skill_id, version, previous_version, cause } = event;
  const Icon = ICONS[kind];
  const range = `${previous_version ? `from=${previous_version}&` : ''}${version ? `to=${version}` : ''}`;
  const name = skill_id ? <Link href={`/skills/${skill_id}/history?${range}`}>{skill}</Link> : skill;
  return (
    <div className={`event ${kind === 'withdraw' ? 'tone-warning' : 'tone-accent'}`}>
      <Icon />
      <div className="grow">
        <p>
          {kind === 'load' && (
            <>
              Loaded {name} v{version} {cause && <span className="muted">· {CAUSES[cause]}</span>}
            </>
          )}
          {kind === 'update' && (
            <>
              Updated {name} from v{previous_version} to v{version}
            </>
          )}
          {kind === 'withdraw' && (
            <>
              Withdrew {name} <span className="muted">· the agent no longer has it</span>
            </>
          )}
        </p>
        {typeof sent === 'string' && (
          <details>
            <summary className="muted">What the model was told</summary>
            <Verbatim label={`The playbook of ${skill}`} text={sent} />
          </details>
        )}
      </div>
    </div>
  );
}

export function ToolLine({ call, outcome }: { call: DynamicToolUIPart; outcome: ToolEvent | undefined }) {
  const isRunning = call.state.startsWith('input');
  const facts = [
    outcome?.skill && `unlocked by ${outcome.skill} v${outcome.version}`,
    outcome?.repeated && 'answered from the earlier try',
    outcome?.duration_ms !== undefined && `${formatNumber(outcome.duration_ms)} ms`,
  ].filter(Boolean);
  return (
    <div className="event tone-neutral">
      {isRunning ? <LoaderCircle /> : <Wrench />}
      <details className="grow">
        <summary>
          {isRunning ? 'Calling' : 'Called'} <code>{call.toolName}</code>{' '}
          <span className="muted">{facts.map((fact) => `· ${fact} `)}</span>
          {outcome?.ok === false && <Badge tone="danger">Failed</Badge>}
        </summary>
        <div className="stack tight">
          {outcome?.error && <p className="danger-text">{outcome.error}</p>}
          <Verbatim label="Arguments" text={JSON.stringify(call.input ?? {}, null, 2)} />
          {!isRunning && <Verbatim label="Result" text={String(call.output ?? call.errorText)} />}
        </div>
      </details>
    </div>
  );
}
