import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { calls, startServer, until, useSkill } from './harness.js';
import { AUDIO } from './server/scripted-response.js';

function runExample(env) {
  const child = spawn(process.execPath, ['examples/realtime-voice/voice-agent.mjs'], { env });
  onTestFinished(() => void child.kill());
  const seen = { audio: [], log: '' };
  child.stdout.on('data', (chunk) => seen.audio.push(chunk));
  child.stderr.on('data', (chunk) => {
    seen.log += chunk;
  });
  return { child, seen, exited: once(child, 'close').then(([code]) => code) };
}

it('greets, hears, loads a skill, holds the line for a refund and hangs up', async () => {
  const server = await startServer();
  const { requests, replies } = server.script;
  const refund = { name: 'refund_order', args: { id: '1001' }, id: 'r' };
  replies.push({ text: 'Hello.' }, calls(useSkill('refunds')), calls(refund), 'wait');
  const { child, seen, exited } = runExample({ OPENAI_API_KEY: 'sk-test', OPENAI_REALTIME_URL: server.url });
  child.stdin.write(Buffer.from([1, 2, 3, 4]));
  await until(() =>
    expect(server.session.received).toContainEqual({ type: 'input_audio_buffer.append', audio: 'AQIDBA==' }),
  );
  await until(() => expect(Buffer.concat(seen.audio).toString('base64')).toBe(AUDIO));

  server.session.startSpeech();
  server.session.transcribe(server.session.stopSpeech(), 'Refund order 1001.');
  await until(() => expect(requests.at(-1).results.r).toBe('{"refunded":49}'));
  server.session.active.say('Done. Goodbye.');
  server.session.active.play(calls({ name: 'end_call', id: 'e' }));

  expect(await exited).toBe(0);
  expect(requests.map(({ purpose }) => purpose)).toEqual([
    'host',
    'server',
    'follow_up',
    'holding_line',
    'follow_up',
  ]);
  expect(Buffer.concat(seen.audio).toString('base64')).toBe(AUDIO.repeat(3));
  expect(seen.log).toContain('caller: Refund order 1001.');
  expect(seen.log).toContain('[loaded refunds]');
});

it('stops playing when the caller cuts in, and tells the server where', async () => {
  const server = await startServer();
  const { child, exited } = runExample({ OPENAI_API_KEY: 'sk-test', OPENAI_REALTIME_URL: server.url });
  server.script.replies.push('wait');
  await until(() => expect(server.session.active).toBeDefined());
  const at = { response_id: server.session.active.id, item_id: 'long', output_index: 0, content_index: 0 };
  server.session.emit({ type: 'response.output_audio.delta', ...at, delta: AUDIO.repeat(600) });
  server.session.startSpeech();
  await until(() =>
    expect(server.session.received.at(-1)).toMatchObject({
      type: 'conversation.item.truncate',
      item_id: 'long',
    }),
  );
  child.stdin.end();
  expect(await exited).toBe(0);
});

it('says what to do about a key that is missing or refused', async () => {
  const server = await startServer();
  server.refusals.push(401);
  const missing = runExample({ OPENAI_REALTIME_URL: server.url });
  const refused = runExample({ OPENAI_API_KEY: 'sk-wrong', OPENAI_REALTIME_URL: server.url });
  expect([await missing.exited, await refused.exited]).toEqual([1, 1]);
  expect(missing.seen.log).toMatch(/^Set OPENAI_API_KEY[^\n]*\n$/);
  expect(refused.seen.log).toMatch(/^[^\n]*HTTP 401. Check the API key.\n$/);
});
