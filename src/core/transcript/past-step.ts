import { loadStatus } from '../built-ins/load-skill.js';
import { presenceOf } from '../conversation/notes.js';
import type { Session } from '../conversation/session.js';
import { currentPlan, type Step, stepOf } from '../conversation/step.js';
import { historyOf, relocate } from './placed-notes.js';
import { type Transcript, textsOf } from './transcript.js';

/**
 * The step that produced the message at `index`, for a call that runs later, as after an approval.
 * It carries only the playbooks that the model had read by then, and only if they are still current.
 */
export function pastStep(session: Session, transcript: Transcript, index: number): Step {
  const plan = currentPlan(session);
  const history = historyOf(transcript.slice(0, index), relocate(session.state.placedNotes, transcript));
  const since = new Set(transcript.slice(index).flatMap(textsOf));
  const carried = [
    ...plan.layered.filter(
      ({ name }) => !since.has(loadStatus(name, true)) && !session.changedSinceStep.has(name),
    ),
    ...plan.inMessages.filter((skill) => presenceOf(session, skill, history) === 'present'),
  ];
  return stepOf(session, plan, { carried, history, notes: [] });
}
