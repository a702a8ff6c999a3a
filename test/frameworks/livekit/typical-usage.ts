// Compiled against the real package, and never run.
import { voice } from '@livekit/agents';
import type { Conversation } from 'skillcue';
import { withSkills } from 'skillcue/livekit';

interface Caller {
  readonly number: string;
}

class Receptionist extends voice.Agent<Caller> {
  readonly desk = 4;
}

export async function answer(conversation: Conversation, session: voice.AgentSession<Caller>) {
  await session.start({ agent: await withSkills(conversation, { session }) });

  const own = await withSkills(conversation, { session, agent: new Receptionist({ instructions: '' }) });
  own.desk satisfies number;
  session.updateAgent(own);

  const created = voice.Agent.create<Caller>({ instructions: '' });
  await withSkills(conversation, { session, agent: created, maxTools: 512 });
  await withSkills(conversation, { session, agent: new voice.Agent({ instructions: '' }) });

  // @ts-expect-error The session is required.
  await withSkills(conversation, { agent: own });
}
