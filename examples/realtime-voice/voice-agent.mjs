// A voice agent: PCM audio in on stdin, PCM audio out on stdout, and what happens on stderr.
import { connectRealtime } from 'skillcue/openai-realtime';
import { shopAgent } from './shop-agent.mjs';
import { Speaker } from './speaker.mjs';

const { OPENAI_API_KEY: apiKey, OPENAI_REALTIME_URL: url } = process.env;
if (!apiKey) exit('Set OPENAI_API_KEY to an OpenAI API key. This example talks to the live Realtime API.');
if (process.stdin.isTTY || process.stdout.isTTY) {
  exit('Pipe a microphone in and a speaker out: see examples/realtime-voice/README.md.');
}

const speaker = new Speaker(process.stdout);
const conversation = shopAgent.conversation({
  onEvent: logEvent,
  // The goodbye may still be playing.
  onEnd: () => void speaker.quiet().then(() => call.close()),
});

const call = await connectRealtime(conversation, {
  apiKey,
  url,
  session: { audio: { input: { transcription: { model: 'gpt-transcribe' } }, output: { voice: 'marin' } } },
  onEvent: onServerEvent,
  onClose(error) {
    process.exitCode = error ? 1 : 0;
    process.stdin.destroy();
  },
}).catch((error) => exit(error.message));

call.send({ type: 'response.create' });
process.stdin.on('data', (audio) =>
  call.send({ type: 'input_audio_buffer.append', audio: audio.toString('base64') }),
);
process.stdin.on('end', call.close);
process.stdout.on('error', call.close);

function onServerEvent(event) {
  if (event.type === 'response.output_audio.delta') {
    speaker.play(event.item_id, Buffer.from(event.delta, 'base64'));
  } else if (event.type === 'input_audio_buffer.speech_started') {
    // The model should not think that the caller heard the rest.
    const cut = speaker.stop();
    const type = 'conversation.item.truncate';
    if (cut) call.send({ type, item_id: cut.itemId, content_index: 0, audio_end_ms: cut.atMs });
  } else if (event.type === 'conversation.item.input_audio_transcription.completed') {
    log(`caller: ${event.transcript}`);
  } else if (event.type === 'response.output_audio_transcript.done') {
    log(`agent: ${event.transcript}`);
  }
}

function logEvent(event) {
  if (event.type === 'load') log(`[loaded ${event.skill}]`);
  if (event.type === 'tool_call') log(`[${event.tool} → ${event.result}]`);
  if (event.type === 'warning') log(event.message);
  if (event.type === 'error') log(event.error.message);
}

/** A transcript must not be able to drive the terminal. */
function log(text) {
  console.error(text.replace(/\p{Cc}/gu, ' '));
}

function exit(message) {
  log(message);
  process.exit(1);
}
