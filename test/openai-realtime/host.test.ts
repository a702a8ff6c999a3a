import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { attachRealtime } from '../../src/adapters/openai-realtime/index.js';
import { agent } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import { calls, refund, slowTool, startCall, startServer, toolNames, until, useSkill } from './harness.js';
import { AUDIO } from './server/scripted-response.js';

const DONE = { text: 'Done.' };
const MINE = { type: 'function', name: 'mine', description: 'The host answers this.', parameters: {} };
const update = (fields) => ({ type: 'session.update', session: { type: 'realtime', ...fields } });
const output = (call_id) => ({
  type: 'conversation.item.create',
  item: { type: 'function_call_output', call_id, output: 'from the host' },
});

describe("the host's traffic", () => {
  it('passes by untouched, both ways', async () => {
    const heard = [];
    const { call, server, speak } = await startCall({ onEvent: (event) => heard.push(event) });
    const events = [
      { type: 'input_audio_buffer.append', audio: AUDIO },
      { type: 'conversation.item.truncate', item_id: 'x', content_index: 0, audio_end_ms: 5, event_id: 'e' },
      { type: 'response.create', response: { metadata: { topic: 'greeting' } } },
    ];
    for (const event of events) call.send(event);
    await speak(DONE);
    expect(server.session.received.slice(2)).toEqual(events);
    expect(heard[0].type).toBe('session.created');
    expect(heard.find(({ type }) => type === 'response.output_audio.delta').delta).toBe(AUDIO);
  });

  it('has its audio frames left unparsed', async () => {
    const { speak } = await startCall({ via: 'attach' });
    const parse = vi.spyOn(JSON, 'parse');
    onTestFinished(() => parse.mockRestore());
    await speak(DONE);
    const parsed = parse.mock.calls.map(([text]) => text).join();
    expect([parsed.includes('response.done'), parsed.includes(AUDIO)]).toEqual([true, false]);
  });

  it('survives frames that are no events, and a listener that throws', async () => {
    const onEvent = ({ type }) => (type === 'response.done' ? Promise.reject(new Error('Oops.')) : undefined);
    const { server, speak, codes } = await startCall({ onEvent });
    for (const frame of [
      'not json',
      'null',
      Buffer.from([0, 1]),
      '{"type":"new.event"}',
      '{"type":"error"}',
    ]) {
      server.session.socket.send(frame);
    }
    await speak(calls({ name: 'find_order', id: 'a' }), DONE);
    expect(codes('error')).toEqual(['realtime_bad_event', 'realtime_failed', 'realtime_failed']);
  });

  it('cannot run a tool from a response whose instructions replace the playbook', async () => {
    const { call, speak, replies, runs, requestsAfter } = await startCall();
    await speak(calls(useSkill('refunds')), DONE);
    replies.push(calls(refund('blind')));
    await requestsAfter(
      () => call.send({ type: 'response.create', response: { instructions: 'Greet.' } }),
      2,
    );
    expect(runs).toEqual([]);
  });
});

describe("the host's own tools", () => {
  it('stay through a load, and their calls are left to the host', async () => {
    const { speak, sent } = await startCall({ session: { tools: [MINE] } });
    const [, second] = await speak(calls(useSkill('refunds')), calls({ name: 'mine', id: 'm' }));
    expect(toolNames(second)).toEqual(['find_order', 'process_refund', 'use_skill', 'mine']);
    expect(sent()).toEqual(['session.update', 'output load_refunds', 'follow_up']);
  });

  it.each(['host', 'ours'])('share one response with a call of ours (%s first)', async (first) => {
    const slow = slowTool();
    const { speak, call, server, requestsAfter } = await startCall({
      session: { tools: [MINE] },
      agent: { tools: [slow.tool] },
    });
    await speak(calls({ name: 'mine', id: 'm' }, { name: 'slow', id: 's' }));
    const answers = [
      () => [call.send(output('m')), call.send({ type: 'response.create' })],
      () => slow.started[0].finish('ours'),
    ];
    const requests = await requestsAfter(async () => {
      for (const answer of first === 'host' ? answers : answers.toReversed()) {
        answer();
        await server.session.settle();
      }
    });
    expect(requests).toMatchObject([{ results: { m: 'from the host', s: 'ours' } }]);
  });

  it('may not take the name of one of ours', async () => {
    await expect(
      startCall({ session: { tools: [{ ...MINE, name: 'process_refund' }] } }),
    ).rejects.toMatchObject({
      code: 'tool_collision',
      message: expect.stringMatching(/'process_refund'.*session\.tools.*agent/),
    });
  });
});

describe('a socket that the host already has', () => {
  it('keeps the settings and tools that it had, and a running response is picked up', async () => {
    const server = await startServer();
    const socket = new WebSocket(server.url);
    await once(socket, 'message');
    socket.send(JSON.stringify(update({ tools: [MINE], audio: { output: { voice: 'marin' } } })));
    server.script.replies.push('wait');
    await server.session.settle();
    const early = server.session.respond();
    await server.session.settle();

    const { options, runs } = shop();
    const call = attachRealtime(agent(options).conversation(), socket);
    onTestFinished(() => call.close());
    await call.ready;
    early.play(calls({ name: 'find_order', id: 'a' }));
    await until(() => expect(server.script.requests).toHaveLength(2));
    expect(toolNames(server.script.requests[1])).toEqual(['find_order', 'use_skill', 'mine']);
    expect([server.session.config.audio.output.voice, runs.length]).toEqual(['marin', 1]);
  });

  it("gets the agent back after the host's own update replaced it", async () => {
    const { socket, server, speak, codes } = await startCall({ via: 'attach' });
    await speak(calls(useSkill('refunds')), DONE);
    socket.send(JSON.stringify(update({ instructions: 'Be brief.', tools: [MINE] })));
    await server.session.settle();
    const [next] = await speak(DONE);
    expect(next.instructions).toContain(REFUND_TEXT);
    expect(toolNames(next)).toEqual(['find_order', 'process_refund', 'use_skill', 'mine']);
    expect(codes('warning')).toEqual(['instructions_replaced']);
  });

  it('stays open after close, and is no longer served', async () => {
    const { socket, call, speak, sent } = await startCall({ via: 'attach' });
    call.close();
    call.send({ type: 'response.create' });
    await speak(calls({ name: 'find_order', id: 'a' }));
    expect([socket.readyState, socket.listenerCount('message'), sent()]).toEqual([WebSocket.OPEN, 0, []]);
  });

  it('can be a standard WebSocket', async () => {
    const server = await startServer();
    server.script.replies.push(calls(useSkill('refunds')), DONE);
    const program = `
      import { agent } from 'skillcue';
      import { attachRealtime } from 'skillcue/openai-realtime';
      const skills = [{ name: 'refunds', description: 'Refunds.', instructions: 'Ask first.' }];
      const socket = new WebSocket(process.argv[1]);
      attachRealtime(agent({ systemPrompt: 'Help.', skills }).conversation(), socket).send({ type: 'response.create' });
      socket.addEventListener('message', ({ data }) => data.includes('Done.') && socket.close());`;
    const flags = ['--experimental-websocket', '--input-type=module'];
    await promisify(execFile)(process.execPath, [...flags, '--eval', program, server.url]);
    expect(server.script.requests.map(({ instructions }) => instructions)).toEqual([
      'Help.',
      'Help.\n\n# Skill: refunds\n\nAsk first.',
    ]);
  });
});

describe("a developer's mistake", () => {
  it.each([
    [{ apiKey: undefined }, 'apiKey is missing'],
    [{ apiKey: 'sk-one two' }, 'apiKey holds a space'],
    [{ url: 'api.example' }, 'url must be'],
    [{ session: { instructions: 'Hi.' } }, 'systemPrompt'],
    [{ session: { tools: {} } }, 'session.tools must be a list'],
    [{ maxTokens: Number.NaN }, 'maxTokens must be'],
    [{ reconnectAttempts: -1 }, 'reconnectAttempts must be'],
  ])('%j is named', async (options, message) => {
    await expect(startCall(options)).rejects.toMatchObject({
      code: 'invalid_option',
      message: expect.stringContaining(message),
    });
  });

  it('in what is sent or attached is named', async () => {
    const { call, socket } = await startCall({ via: 'attach' });
    expect(() => call.send('{"type":"response.create"}')).toThrow('not JSON text');
    expect(() => call.attach('wss://example')).toThrow('Expected a WebSocket');
    socket.close();
    expect(() => call.attach(socket)).toThrow('This socket is closed');
  });
});
