import { fileURLToPath } from 'node:url';
import { cli, defineAgent, ServerOptions, voice } from '@livekit/agents';
import * as openai from '@livekit/agents-plugin-openai';
import { agentFor } from './call.js';

export default defineAgent({
  async entry({ room }) {
    const session = new voice.AgentSession(
      process.env.REALTIME
        ? { llm: new openai.realtime.RealtimeModel() }
        : { stt: new openai.STT({ useRealtime: false }), llm: new openai.LLM(), tts: new openai.TTS() },
    );
    await session.start({ agent: await agentFor(session), room });
  },
});

cli.runApp(new ServerOptions({ agent: fileURLToPath(import.meta.url) }));
