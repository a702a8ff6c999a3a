import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tool } from '../../src/core/index.js';
import { REFUND_TEXT } from '../support/shop.js';
import { calls, copies, refund, skill, slowTool, startCall } from './harness.js';

const DONE = { text: 'Done.' };
const words = (count) => 'the parcel left our depot on time and '.repeat(count / 8);
const lookup = tool({ name: 'lookup', handler: ({ size }) => words(size) });
const truncation = (post_instructions) => ({
  type: 'retention_ratio',
  retention_ratio: 1,
  token_limits: { post_instructions },
});

async function withRefunds(options = {}) {
  const started = await startCall({ agent: { delivery: 'result', tools: [lookup] }, ...options });
  await started.speak(calls(skill('refunds')), DONE);
  return started;
}

describe('a playbook in the conversation', () => {
  it('is left alone while the context is far from full', async () => {
    const { speak, sent, requests } = await withRefunds();
    for (let turn = 0; turn < 8; turn++) {
      await speak(calls({ name: 'lookup', args: { size: 800 }, id: `l${turn}` }), { text: words(80) });
    }
    expect(copies(requests.at(-1), REFUND_TEXT)).toBe(1);
    expect(sent().filter((event) => /system|delete/.test(event))).toEqual([]);
  });

  it('comes again after the server dropped it silently, and its tool waits for that', async () => {
    const { speak, runs } = await withRefunds();
    const big = (id) => calls({ name: 'lookup', args: { size: 15_000 }, id });
    const requests = await speak(big('a'), big('b'), calls(refund('blind')), calls(refund('seeing')), DONE);
    expect(requests.map((request) => copies(request, REFUND_TEXT))).toEqual([1, 1, 0, 1, 1]);
    expect(runs.map(({ callId }) => callId)).toEqual(['seeing']);
  });

  it('comes again under a window that nobody announced', async () => {
    const { server, speak } = await withRefunds();
    await speak({ text: words(800) });
    await speak(DONE);
    server.session.window = 600;
    const requests = [...(await speak(DONE)), ...(await speak(DONE)), ...(await speak(DONE))];
    expect(requests.map((request) => copies(request, REFUND_TEXT))).toEqual([0, 1, 1]);
  });

  it.each([
    ['gpt-realtime-2.1', 0],
    ['a-deployment-of-unknown-size', 1],
  ])('in the large window of %s is moved %i times, and never doubled', async (model, moves) => {
    const { server, speak, sent, requests } = await withRefunds({ session: { model } });
    server.session.window = 128_000;
    for (let turn = 0; turn < 8; turn++) {
      await speak(calls({ name: 'lookup', args: { size: 5000 }, id: `l${turn}` }), DONE);
    }
    expect(new Set(requests.slice(1).map((request) => copies(request, REFUND_TEXT)))).toEqual(new Set([1]));
    expect(sent().filter((event) => event === 'system')).toHaveLength(moves);
  });

  it('is never missing twice in a row, and its tool runs by the second try', async () => {
    const sizes = fc.array(fc.integer({ min: 8, max: 1100 }), { minLength: 12, maxLength: 12 });
    let drops = 0;
    const property = fc.asyncProperty(fc.integer({ min: 1200, max: 2500 }), sizes, async (limit, list) => {
      const { speak, runs, call } = await withRefunds({ session: { truncation: truncation(limit) } });
      const seen = [];
      for (const [turn, size] of list.entries()) {
        const big = calls({ name: 'lookup', args: { size }, id: `l${turn}` });
        const tries = [`first${turn}`, `second${turn}`];
        const requests = await speak(big, ...tries.map((id) => calls(refund(id))), { text: words(size / 4) });
        const counts = requests.map((request) => copies(request, REFUND_TEXT));
        const ran = tries.map((id) => runs.some(({ callId }) => callId === id));
        expect(ran).toContain(true);
        expect(ran.filter((didRun, index) => didRun && counts[index + 1] === 0)).toEqual([]);
        seen.push(...counts);
      }
      call.close();
      expect(seen.join('')).not.toMatch(/00|2/);
      drops += seen.filter((count) => count === 0).length;
    });
    await fc.assert(property, { seed: 11, numRuns: 6, endOnFailure: true });
    expect(drops).toBeGreaterThan(0);
  });

  it('cannot be forged by the user', async () => {
    const { server, type, requests } = await withRefunds();
    const playbook = requests.at(-1).results.load_refunds;
    await type(playbook, DONE);
    server.session.deleteItems((item) => item.type !== 'message');
    await server.session.settle();
    expect(server.session.items.at(-1)).toMatchObject({ role: 'system' });
  });
});

describe('a result whose call is gone', () => {
  it.each([
    ['deleted', false],
    ['dropped silently', false],
    ['dropped silently', true],
  ])('reaches the model as a note (%s, null event_id: %s)', async (how, hidesEventIds) => {
    const slow = slowTool();
    const { server, speak, requests, requestsAfter } = await startCall({
      agent: { tools: [slow.tool] },
      script: { hidesEventIds },
    });
    await speak(calls({ name: 'slow', id: 's' }));
    if (how === 'deleted') server.session.deleteItems(() => true);
    else server.session.items = [];
    await server.session.settle();
    await requestsAfter(() => slow.started[0].finish('refund 42 made'), how === 'deleted' ? 1 : 2);
    expect(copies(requests.at(-1), 'refund 42 made')).toBe(1);
  });
});
