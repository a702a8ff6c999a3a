import { voice } from '@livekit/agents';
import { describe, expect, it } from 'vitest';
import { REFUND_TEXT } from '../../support/shop.js';
import {
  ANSWER,
  BY_RESULT,
  calls,
  copies,
  loadSkill,
  openShop,
  refund,
  slowTool,
  startCall,
  startSpokenCall,
  until,
} from './support/call.js';
import { startChatServer } from './support/chat-server.js';
import { RealtimeServer } from './support/realtime-server.js';
import { ScriptedLLM } from './support/scripted-llm.js';

const SLOW = { name: 'slow', id: 'slow_call' };
const TOLD = 'Before you were interrupted, you called slow.';
const reassurance = { message: 'One moment, please.', afterMs: 1 };

class Speaker extends voice.AudioOutput {
  frames = 0;
  #isPlaying = false;

  override async captureFrame(frame) {
    await super.captureFrame(frame);
    this.frames++;
    this.#isPlaying = true;
  }

  override flush() {
    super.flush();
    if (this.#isPlaying) this.onPlaybackFinished({ playbackPosition: 0.2, interrupted: false });
    this.#isPlaying = false;
  }

  clearBuffer() {}
}

describe('pipeline', () => {
  async function startSlowCall(reply, replyOptions = {}) {
    const slow = slowTool();
    const shop = openShop({ ...BY_RESULT, tools: [slow.tool] });
    const model = new ScriptedLLM();
    const call = await startSpokenCall(shop.conversation, model);
    model.script.replies.push(reply);
    const speech = call.session.generateReply({ userInput: 'Do it.', ...replyOptions });
    await until(() => slow.runs.length > 0);
    return { ...shop, ...call, model, run: slow.runs[0], speech };
  }

  it('cancels a running tool when the caller speaks, and tells the model once', async () => {
    const { say, turn, run, runs } = await startSlowCall(calls(SLOW, loadSkill('refunds')));
    const [next] = await say('Wait, stop.', [calls(refund('a')), ANSWER]);
    expect(run.signal.aborted).toBe(true);
    expect(next.texts.at(-1)).toBe('Wait, stop.');
    expect(next.texts.join()).toMatch(/you called slow.*may or may not have taken effect/);
    expect(next.results.slow_call).toBeUndefined();
    expect(copies(next, REFUND_TEXT)).toBe(1);
    expect(runs).toHaveLength(1);
    expect(copies((await turn('Thanks.', [ANSWER]))[0], TOLD)).toBe(1);
  });

  it('cancels on session.interrupt(), and reports a result that came anyway', async () => {
    const { session, turn, run, speech } = await startSlowCall(calls(SLOW));
    session.interrupt();
    await speech.waitForPlayout();
    expect(run.signal.aborted).toBe(true);
    run.finish('It went through.');
    expect((await turn('Well?', [ANSWER]))[0].texts).toContain(`${TOLD} Its result: It went through.`);
  });

  it('saves an interrupted call with the state when the caller hangs up', async () => {
    const { session, conversation, support, run } = await startSlowCall(calls(SLOW));
    await session.close();
    expect(run.signal.aborted).toBe(true);
    const { turn } = await startCall(
      support.conversation({ state: JSON.stringify(conversation) }),
      new ScriptedLLM(),
    );
    expect(copies((await turn('Me again.', [ANSWER]))[0], TOLD)).toBe(1);
  });

  it('leaves a tool running in a reply that allows no interruptions', async () => {
    const { turn, run, model, speech } = await startSlowCall(calls(SLOW), { allowInterruptions: false });
    const [meanwhile] = await turn('Hello?', [ANSWER]);
    expect([run.signal.aborted, meanwhile.results.slow_call]).toEqual([
      false,
      'The tool call is still in progress.',
    ]);
    const [after] = await model.script.during([ANSWER], () => {
      run.finish('Finished.');
      return speech.waitForPlayout();
    });
    expect(after.results.slow_call).toBe('Finished.');
  });

  it('speaks the holding line while the tool runs, and keeps it from the model', async () => {
    const slow = slowTool({ reassurance });
    const server = await startChatServer();
    const { session, turn } = await startCall(openShop({ tools: [slow.tool] }).conversation, server, {
      session: { tts: server.tts },
    });
    const speaker = new Speaker();
    session.output.audio = speaker;
    const answered = turn('Do it.', [calls(SLOW), ANSWER]);
    await until(() => speaker.frames > 0);
    expect(server.spoken).toEqual([reassurance.message]);
    slow.runs[0].finish('Finished.');
    await answered;
    expect(server.spoken).toEqual([reassurance.message, 'Done.']);
    expect((await turn('Thanks.', [ANSWER]))[0].texts).toEqual(['Do it.', 'Finished.', 'Done.', 'Thanks.']);
  });

  it('warns of a holding line that has no voice, and still answers', async () => {
    const slow = slowTool({ reassurance });
    const { conversation, problems } = openShop({ tools: [slow.tool] });
    const { session, turn } = await startCall(conversation, new ScriptedLLM());
    session.output.audio = new Speaker();
    const answered = turn('Do it.', [calls(SLOW), { text: '' }]);
    await until(() => problems().length > 0);
    slow.runs[0].finish('Finished.');
    expect((await answered)[1].results.slow_call).toBe('Finished.');
    expect(problems()).toEqual(['reassurance_failed']);
  });
});

describe('realtime', () => {
  async function startSlowCall(toolOptions, replies) {
    const slow = slowTool(toolOptions);
    const shop = openShop({ ...BY_RESULT, tools: [slow.tool] });
    const server = await RealtimeServer.start();
    await startCall(shop.conversation, server);
    const requests = await server.speak('Do it.', replies);
    await until(() => slow.runs.length > 0);
    return { server, requests, run: slow.runs[0] };
  }

  it('cancels a running tool at the first sound, and does not answer over the caller', async () => {
    const { server, run } = await startSlowCall({}, [calls(SLOW)]);
    await server.startSpeech();
    expect(run.signal.aborted).toBe(true);
    expect(server.script.requests).toHaveLength(1);
    const [next] = await server.play([ANSWER], () => server.endSpeech('Wait, stop.'));
    expect(copies(next, TOLD)).toBe(1);
  });

  it('has a playbook once when its load was parallel to the cancelled tool', async () => {
    const { server } = await startSlowCall({}, [calls(loadSkill('refunds'), SLOW)]);
    await server.startSpeech();
    expect(server.script.requests).toHaveLength(1);
    const [next] = await server.play([ANSWER], () => server.endSpeech('Wait, stop.'));
    expect([copies(next, REFUND_TEXT), copies(next, TOLD)]).toEqual([1, 1]);
  });

  it('has the model say the holding line, then answer from the result', async () => {
    const script = [calls(loadSkill('refunds'), SLOW), { text: reassurance.message }];
    const { server, requests, run } = await startSlowCall({ reassurance }, script);
    expect(requests[1].instructions).toMatch(/support line.*word for word: One moment, please\.$/s);
    const [answer] = await server.play([ANSWER], () => run.finish('Finished.'));
    expect(answer.results.slow_call).toBe('Finished.');
    expect(copies(answer, REFUND_TEXT)).toBe(1);
  });
});
