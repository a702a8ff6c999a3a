// Compiled against the real framework and never run: the types that a user sees.
import { Agent, MemorySession, Runner, RunState } from '@openai/agents';
import { RealtimeAgent } from '@openai/agents/realtime';
import { z } from 'zod';
import { createRealtimeSession, withSkills } from '../../../src/adapters/openai-agents/index.js';
import type { Conversation } from '../../../src/core/index.js';

interface Customer {
  name: string;
}

export async function text(conversation: Conversation, context: Customer): Promise<boolean | undefined> {
  const outputType = z.object({ isSolved: z.boolean() });
  const assistant = new Agent<Customer, typeof outputType>({ name: 'Support', outputType });
  const skilled = withSkills(conversation, assistant, { runner: new Runner() });

  const streamed = await skilled.run('Hi.', { context, stream: true, session: new MemorySession() });
  for await (const delta of streamed.toTextStream()) console.log(delta);
  // @ts-expect-error Only a streamed run has a stream.
  (await skilled.run(streamed.history, { context, startAt: streamed.lastAgent })).toTextStream();

  const state = await RunState.fromString(skilled.agentFor(), streamed.state.toString());
  return (await skilled.run(state)).finalOutput?.isSolved;
}

export function voice(conversation: Conversation, context: Customer): string {
  const assistant = new RealtimeAgent<Customer>({ name: 'Support' });
  const session = createRealtimeSession(conversation, assistant, { transport: 'websocket', context });
  return session.context.context.name;
}
