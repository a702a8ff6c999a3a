import { voice } from '@livekit/agents';
import { withSkills } from 'skillcue/livekit';
import { support } from './support.js';

class Receptionist extends voice.Agent {
  /** @override */
  async onEnter() {
    this.session.generateReply({ instructions: 'Greet the caller and ask how you can help.' });
  }
}

/**
 * The agent for one call.
 * @param {voice.AgentSession} session
 */
export function agentFor(session) {
  const conversation = support.conversation({
    onEnd: () => session.shutdown(),
    onEvent(event) {
      if (event.type === 'load') console.log(`Loaded the skill ${event.skill}`);
      if (event.type === 'warning') console.warn(event.message);
      if (event.type === 'error') console.error(event.error);
    },
  });
  return withSkills(conversation, { session, agent: new Receptionist({ instructions: '' }) });
}
