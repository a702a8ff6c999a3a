import './try-it.css';
import { Bot, SquarePen } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { AgentSummary } from '#protocol/agents';
import type { ChatStage, Models } from '#protocol/chat';
import { agentRoutes } from '#protocol/routes/agent-routes';
import { chatRoutes } from '#protocol/routes/chat-routes';
import { skillRoutes } from '#protocol/routes/skill-routes';
import { AgentSelect } from '../agents/agent-select';
import { useAll, useApi } from '../api/queries';
import { useAddSkills } from '../skills/agents/add-to-agent';
import { Button, LinkButton } from '../ui/button';
import { ErrorNotice, Notice } from '../ui/notice';
import { Page } from '../ui/page';
import { Empty, Loaded, Loading, NotFound } from '../ui/states';
import { Segmented } from '../ui/tabs';
import { MatchesAlone, type Trial } from './matches';
import { STAGE_HINTS, STAGES } from './use-preview';

const Chat = lazy(() => import('./chat'));

export default function TryIt() {
  const agents = useAll(agentRoutes.list);
  const models = useApi(chatRoutes.models);
  return (
    <Page title="Try it">
      <Loaded query={agents}>
        {(all) =>
          all.length === 0 ? (
            <Empty
              icon={Bot}
              title="No agent to try yet"
              actions={<LinkButton href="/agents">Go to agents</LinkButton>}
            >
              Skills are tried on an agent, as a customer would meet them. Create one, and give it some
              skills.
            </Empty>
          ) : (
            <Loaded query={models}>{(found) => <Bench agents={all} models={found} />}</Loaded>
          )
        }
      </Loaded>
    </Page>
  );
}

function Bench({ agents, models }: { agents: AgentSummary[]; models: Models }) {
  const [params, setParams] = useSearchParams();
  const [restarts, setRestarts] = useState(0);
  const skillId = params.get('skill') ?? undefined;
  const focus = useApi(skillRoutes.get, { id: skillId }, { enabled: Boolean(skillId) }).data;
  const wanted = params.get('agent');
  const agent = wanted ? agents.find(({ id, name }) => wanted === id || wanted === name) : agents[0];
  if (!agent) return <NotFound>That agent does not exist, or was deleted.</NotFound>;

  const stage: ChatStage =
    STAGES.find(({ value }) => value === params.get('stage'))?.value ??
    (agent.active ? 'published' : 'unpublished');
  const trial = { agent, stage, focus };
  const hasModel = models.providers.some(({ configured }) => configured);

  /** A conversation keeps its agent and its stage, so any change starts a new one. */
  function restart(changes: Record<string, string> = {}) {
    const next = new URLSearchParams({ ...Object.fromEntries(params), ...changes });
    next.delete('conversation');
    setParams(next, { replace: true });
    setRestarts(restarts + 1);
  }

  return (
    <div className="stack">
      <div className="row">
        <AgentSelect value={agent.id} onChange={(id) => restart({ agent: id })} />
        <Segmented
          label="Text"
          value={stage}
          options={STAGES}
          onChange={(next) => next !== stage && restart({ stage: next })}
        />
        <span className="muted small grow stage-hint">{STAGE_HINTS[stage]}</span>
        {hasModel && (
          <Button icon={SquarePen} onClick={() => restart()}>
            New conversation
          </Button>
        )}
      </div>
      {focus && <NotAttached {...trial} focus={focus} />}
      {stage === 'published' && !agent.active ? (
        <Empty icon={Bot} title={`${agent.name} is not published yet`}>
          Try its unpublished text, or <Link href={`/agents/${agent.id}`}>publish it</Link>.
        </Empty>
      ) : hasModel ? (
        <Suspense fallback={<Loading />}>
          <Chat key={`${agent.id} ${stage} ${restarts}`} {...trial} />
        </Suspense>
      ) : (
        <MatchesAlone trial={trial} models={models} />
      )}
    </div>
  );
}

/** Without this, trying a new skill would fail with no sign of why. */
function NotAttached({ agent, stage, focus }: Trial & { focus: object }) {
  const references = useAll(skillRoutes.references, { id: focus.id }).data;
  const add = useAddSkills([focus.id]);
  const reference = references?.find(({ agent_id }) => agent_id === agent.id);
  if (!references || reference?.[stage === 'published' ? 'active' : 'draft']) return null;
  return (
    <>
      <Notice
        tone="warning"
        title={`${stage === 'published' ? 'As published, ' : ''}${agent.name} does not have ${focus.name}`}
        actions={
          !reference?.draft && (
            <Button busy={add.isPending} onClick={() => add.mutate({ id: agent.id, publish: false })}>
              Add to its draft
            </Button>
          )
        }
      >
        An agent can load only the skills that it has.
      </Notice>
      <ErrorNotice error={add.error} />
    </>
  );
}
