import type { Definition } from '../agent/definition.js';
import { SkillcueError } from '../errors.js';
import type { CompiledSkill } from '../skills/compile-skill.js';
import type { ToolSpec } from '../tools/tool.js';
import { isStringList } from '../values.js';
import { answerCall } from './answer-call.js';
import { type History, takeNotes } from './notes.js';
import { type Plan, planRequest } from './plan.js';
import type { Session } from './session.js';

/** One model request. It does not change, whatever is loaded or published after it was made. */
export interface Step {
  readonly instructions: string;
  readonly tools: readonly ToolSpec[];
  /** Texts to append to the messages, and to keep there on later steps. */
  readonly notes: readonly string[];
  /** Answers a tool call that this request produced. Resolves to the text for the model, and never rejects. */
  call(name: string, args?: unknown, options?: CallOptions): Promise<string>;
}

export interface CallOptions {
  /** The provider's id for the call. A repeated one gets the first result, without a second run. */
  readonly callId?: string;
  /** Cancels the call, as on a barge-in. */
  readonly signal?: AbortSignal;
}

/** What a step's calls are judged by. */
export interface StepScope {
  readonly session: Session;
  readonly definition: Definition;
  readonly tools: readonly ToolSpec[];
  /** The skills whose instructions the request carried. */
  readonly carried: readonly CompiledSkill[];
  readonly history: History;
  /** Skills that this step's own calls have already returned. */
  readonly delivered: Set<CompiledSkill>;
  /** How many handoffs came before the step, and whether it made the next. */
  readonly handoffCount: number;
  handedOff: boolean;
}

export function takeStep(session: Session, history: History): Step {
  if (history !== undefined && !isStringList(history)) {
    throw new SkillcueError('invalid_option', 'history must be a list of strings: the texts in the request.');
  }
  const plan = currentPlan(session);
  for (const compromise of plan.compromises) session.warnOnce('provider_limit', compromise);
  const notes = takeNotes(session, plan.inMessages, history);
  session.isBlank = false;
  const carried = [...plan.layered, ...plan.inMessages];
  session.state.lastCarried = carried.map((skill) => session.playbookOf(skill).digest);
  return stepOf(session, plan, { carried, notes, history: history && [...history, ...notes] });
}

export function currentPlan(session: Session): Plan {
  const loaded = session.held().map(({ skill }) => skill);
  const plan = planRequest(session, session.definition, loaded);
  if (plan) return plan;
  const { maxTools, maxTokens } = session.limits;
  const limits = [
    maxTools !== undefined && `${maxTools} tools`,
    maxTokens !== undefined && `${maxTokens} tokens`,
  ];
  const message = "The agent's own prompt and tools pass what the provider has room for";
  throw new SkillcueError(
    'request_too_large',
    `${message} (${limits.filter(Boolean).join(', ')}). Move some into skills.`,
  );
}

export function stepOf(
  session: Session,
  { instructions, tools }: Plan,
  { carried, notes, history }: Pick<StepScope, 'carried' | 'history'> & Pick<Step, 'notes'>,
  handoffCount: number = session.state.handoffs.length,
): Step {
  const scope: StepScope = {
    session,
    definition: session.definition,
    tools,
    carried,
    history,
    delivered: new Set(),
    handoffCount,
    handedOff: false,
  };
  const step: Step = {
    instructions,
    tools: Object.freeze(tools),
    notes: Object.freeze(notes),
    call: (name, args, options) => answerCall(scope, name, args, options),
  };
  return Object.freeze(step);
}
