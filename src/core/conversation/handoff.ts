import { SkillcueError } from '../errors.js';
import { retire } from './loading.js';
import { planRequest } from './plan.js';
import type { Session } from './session.js';

/** Gives the conversation to a handoff target. Returns why not, if the target cannot take it. */
export function handOff(session: Session, name: string, reason?: string): SkillcueError | undefined {
  const target = session.definition.settings.handoffs.get(name)?.();
  if (!target) return new SkillcueError('unknown_handoff', `There is no handoff named '${name}'.`);
  if (target.closedBy) return target.closedBy;
  if (!planRequest(session, target.definition, [])) {
    return new SkillcueError(
      'request_too_large',
      `The prompt and tools of '${name}' pass the provider's limits.`,
    );
  }

  const { state } = session;
  // Replacing the prompt removes a layered playbook, but one that went as a message is still in view.
  for (const entry of state.loaded) if (entry.sentDigest !== undefined) retire(session, entry.name);
  state.loaded = [];
  state.shortlist = undefined;
  state.handoffs.push(name);
  session.switchTo(target);
  session.emit({ type: 'handoff', to: name, reason });
  return undefined;
}
