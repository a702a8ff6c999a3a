import { Link } from 'wouter';
import { skillRoutes } from '#protocol/routes/skill-routes';
import type { Reference } from '#protocol/versions';
import { useAll } from '../../api/queries';
import { Can, useCan } from '../../session/identity';
import { Button } from '../../ui/button';
import { ErrorNotice } from '../../ui/notice';
import { Loaded } from '../../ui/states';
import type { Skill } from '../fields';
import { AddToAgent, useAddSkills } from './add-to-agent';

export function describeReference({ draft, active }: Reference): string {
  if (!active) return 'in its draft only';
  return draft ? 'has it' : 'has it, but not in its draft';
}

/** The agents that have the skill, and the way onto another. */
export function SkillAgents({ skill }: { skill: Skill }) {
  const references = useAll(skillRoutes.references, { id: skill.id });
  const live = useCan('publisher') && skill.active !== null;
  const add = useAddSkills([skill.id]);
  return (
    <Loaded query={references}>
      {(agents) => (
        <>
          {agents.length === 0 && (
            <p className="muted small">No agent has this skill, so no conversation can load it.</p>
          )}
          {agents.map((agent) => (
            <div key={agent.agent_id} className="row between">
              <p>
                <Link href={`/agents/${agent.agent_id}`}>{agent.name}</Link>{' '}
                {!(agent.active && agent.draft) && (
                  <span className="muted small">{describeReference(agent)}</span>
                )}
              </p>
              {live && !agent.active && (
                <Button
                  small
                  aria-label={`Put live on ${agent.name}`}
                  busy={add.isPending}
                  onClick={() => add.mutate({ id: agent.agent_id, publish: true })}
                >
                  Put live
                </Button>
              )}
            </div>
          ))}
          <ErrorNotice error={add.error} />
          <Can need="editor">
            <AddToAgent skillIds={[skill.id]} live={live} except={agents.map(({ agent_id }) => agent_id)} />
          </Can>
        </>
      )}
    </Loaded>
  );
}
