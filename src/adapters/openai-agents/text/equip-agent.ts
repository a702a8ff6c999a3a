import { type FunctionTool, getHandoff, Handoff, type run } from '@openai/agents';
import type { Session } from '../../../core/conversation/session.js';
import { SkillcueError } from '../../../core/errors.js';

export type AnyAgent = Parameters<typeof run>[0];

/** Gives the agent to use in place of another. */
export type StandIn = <TAgent extends AnyAgent>(agent: TAgent) => TAgent;

const copied = new WeakMap<AnyAgent, { readonly original: AnyAgent; readonly session: Session }>();

/** The conversation that an agent was copied for, if it is a copy. */
export function sessionServedBy(agent: AnyAgent): Session | undefined {
  return copied.get(agent)?.session;
}

export function originalOf(agent: AnyAgent): AnyAgent {
  return copied.get(agent)?.original ?? agent;
}

/**
 * Gives one conversation's tools to a copy of `skilled`, as the original is shared between conversations.
 * The agents around it are copied too, so that a handoff to it arrives at the copy.
 */
export function equipAgent(
  session: Session,
  skilled: AnyAgent,
  tools: readonly FunctionTool[],
  overrides: Partial<AnyAgent> = {},
): StandIn {
  const names = new Set(tools.map(({ name }) => name));
  const assertFree = (kind: string, taken: string[]): void => {
    const name = taken.find((name) => names.has(name));
    if (name === undefined) return;
    const sides = `the ${kind} of the OpenAI agent '${skilled.name}' and the Skillcue agent`;
    throw new SkillcueError('tool_collision', `Tool '${name}' is in both ${sides}. Rename one.`);
  };
  assertFree('tools', skilled.tools.map(nameOf));
  assertFree(
    'handoffs',
    skilled.handoffs.map((target) => getHandoff(target).toolName),
  );

  const equipment: Partial<AnyAgent> = {
    ...overrides,
    tools: [...skilled.tools, ...tools],
    async getMcpTools(...args) {
      const listed = await skilled.getMcpTools(...args);
      assertFree('MCP servers', listed.map(nameOf));
      return listed;
    },
  };

  const copies = new Map<AnyAgent, AnyAgent>();
  const standIn: StandIn = (agent) => {
    const original = originalOf(agent);
    if (!copies.has(original)) {
      // The framework's `clone` would drop the agent's listeners.
      const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
      copies.set(original, copy);
      copied.set(copy, { original, session });
      if (original === skilled) Object.assign(copy, equipment);
      copy.handoffs = original.handoffs.map((target) =>
        target instanceof Handoff ? target.clone({ agent: standIn(target.agent) }) : standIn(target),
      );
    }
    return copies.get(original) as typeof agent;
  };
  return standIn;
}

function nameOf({ name }: { name: string }): string {
  return name;
}
