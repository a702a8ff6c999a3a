import { describe, expect, it } from 'vitest';
import { agent } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import { calls, copies, refund, startCall, until, userMessage } from './harness.js';

const NEW_TEXT = 'Never refund more than $50.';
const DONE = { text: 'Done.' };

describe.each(['prompt', 'result'])('a published change in %s delivery', (delivery) => {
  async function withRefunds(options = {}) {
    const started = await startCall({ agent: { delivery }, ...options });
    started.conversation.load('refunds');
    await started.speak(DONE);
    const correct = () => started.publish({ ...started.refunds, instructions: NEW_TEXT }, started.delivery);
    return { ...started, session: started.server.session, correct };
  }

  it('is there for the response to a barge-in', async () => {
    const { speak, correct } = await withRefunds();
    await speak('wait');
    correct();
    const [next] = await speak(DONE);
    expect(copies(next, NEW_TEXT)).toBe(1);
  });

  it('is there for the response to push-to-talk', async () => {
    const { call, correct, requestsAfter } = await withRefunds();
    const [next] = await requestsAfter(() => {
      correct();
      call.send({ type: 'input_audio_buffer.commit' });
      call.send({ type: 'response.create' });
    });
    expect(copies(next, NEW_TEXT)).toBe(1);
  });

  it('waits for the next turn once the user has begun to speak', async () => {
    const { session, correct, replies, requestsAfter, speak } = await withRefunds();
    session.startSpeech();
    await session.settle();
    correct();
    await session.settle();
    replies.push(calls(refund('a')), DONE);
    const requests = await requestsAfter(() => session.stopSpeech(), 2);
    requests.push(...(await speak(DONE)));
    expect(requests.map((request) => copies(request, NEW_TEXT))).toEqual([0, 0, 1]);
  });

  it('reaches a host that writes to its own socket, in a lull and never inside a turn', async () => {
    const { socket, session, correct, replies, requestsAfter, events } = await withRefunds({ via: 'attach' });
    const say = () => {
      for (const event of [userMessage('Go on.'), { type: 'response.create' }])
        socket.send(JSON.stringify(event));
    };
    replies.push('wait');
    const requests = await requestsAfter(say);
    correct();
    requests.push(...(await requestsAfter(() => session.active.play(calls(refund('a'))))));
    await until(() => expect(events.map(({ type }) => type)).toContain('update'));
    requests.push(...(await requestsAfter(say)));
    expect(requests.map((request) => copies(request, NEW_TEXT))).toEqual([0, 0, 1]);
  });
});

describe('preloading', () => {
  const WORDS = 'Please process a refund for this customer.';

  it('is in time for a typed message', async () => {
    const { type, conversation } = await startCall({ agent: { preload: true } });
    const [first] = await type(WORDS, DONE);
    expect(copies(first, REFUND_TEXT)).toBe(1);
    expect(conversation.loaded).toEqual([{ name: 'refunds', cause: 'preload' }]);
  });

  it('is in time for speech if the host waits for the transcript', async () => {
    const onEvent = ({ type }) =>
      type.endsWith('transcription.completed') && call.send({ type: 'response.create' });
    const { server, call, requestsAfter } = await startCall({ agent: { preload: true }, onEvent });
    server.session.startSpeech();
    const id = server.session.stopSpeech({ respond: false });
    const [first] = await requestsAfter(() => server.session.transcribe(id, WORDS));
    expect(copies(first, REFUND_TEXT)).toBe(1);
  });

  it('serves the agent that a handoff brings in, although the first one ranks nothing', async () => {
    const billing = agent({ ...shop().options, preload: true });
    const { server, speak, conversation } = await startCall({ agent: { handoffs: { billing } } });
    await speak(DONE);
    server.session.transcribe(server.session.items[0].id, WORDS);
    await speak(calls({ name: 'handoff_to', args: { name: 'billing' }, id: 'h' }), DONE);
    expect(conversation.loaded).toEqual([{ name: 'refunds', cause: 'preload' }]);
  });

  it('otherwise serves the next response, and takes up no new version on the way', async () => {
    const { server, speak, requestsAfter, publish, refunds } = await startCall({ agent: { preload: true } });
    const [first] = await speak('wait');
    publish({ ...refunds, instructions: NEW_TEXT });
    server.session.transcribe(server.session.items[0].id, WORDS);
    const [next] = await requestsAfter(() =>
      server.session.active.play(calls({ name: 'find_order', id: 'a' })),
    );
    expect([copies(first, REFUND_TEXT), copies(next, REFUND_TEXT), copies(next, NEW_TEXT)]).toEqual([
      0, 1, 0,
    ]);
  });
});
