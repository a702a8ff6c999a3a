import { describe, expect, it } from 'vitest';
import { agent, tool } from '../../src/core/index.js';
import { REFUND_TEXT, shop } from '../support/shop.js';
import { calls, copies, refund, startCall, toolNames, useSkill } from './harness.js';

const DONE = { text: 'Done.' };
const english = (tokens) => 'we ask for the order id and then '.repeat(tokens / 8);
/** Rare Han characters, of whose real tokens the estimate counts only about half. */
const dense = (count) => '鱻麤'.repeat(count);

function withRefunds(instructions, more = {}) {
  const { refunds, delivery } = shop();
  return { skills: [{ ...refunds, instructions: `${REFUND_TEXT} ${instructions}` }, delivery], ...more };
}

async function loadAndRefund({ speak, runs }) {
  const [, second] = await speak(calls(useSkill('refunds')), calls(refund('a')), DONE);
  expect(copies(second, REFUND_TEXT)).toBe(1);
  expect(runs).toHaveLength(1);
  return second;
}

describe('the limit on instructions plus tools', () => {
  it('sends a playbook that would pass it as a message', async () => {
    const started = await startCall({ agent: withRefunds(english(8000), { systemPrompt: english(9000) }) });
    expect((await loadAndRefund(started)).instructions).not.toContain(REFUND_TEXT);
    expect([started.server.session.errors, started.codes('warning')]).toEqual([[], ['provider_limit']]);
  });

  it('refuses a playbook that fits nowhere, and the model can say so', async () => {
    const { speak, codes } = await startCall({ agent: withRefunds(english(17_000)) });
    const [, second] = await speak(calls(useSkill('refunds')), DONE);
    expect(second.results.load_refunds).toContain('no room');
    expect(codes('error')).toEqual(['request_too_large']);
  });

  it('can be raised', async () => {
    const started = await startCall({
      agent: withRefunds(english(17_000)),
      maxTokens: 30_000,
      script: { maxTokens: 30_000 },
    });
    expect((await loadAndRefund(started)).instructions).toContain(REFUND_TEXT);
  });

  it("counts the host's tools", async () => {
    const session = { tools: [{ type: 'function', name: 'mine', description: english(9000) }] };
    const started = await startCall({
      agent: withRefunds(english(4000), { systemPrompt: english(4000) }),
      session,
    });
    expect(toolNames(await loadAndRefund(started))).toContain('mine');
    expect(started.server.session.errors).toEqual([]);
  });

  it("refuses host's tools that leave no room, and carries on without them", async () => {
    const started = await startCall();
    const tools = [{ type: 'function', name: 'mine', description: english(17_000) }];
    expect(() => started.call.send({ type: 'session.update', session: { type: 'realtime', tools } })).toThrow(
      expect.objectContaining({ code: 'request_too_large' }),
    );
    expect(toolNames(await loadAndRefund(started))).not.toContain('mine');
  });

  it.each([english(17_000), dense(6000)])(
    'stops an agent that does not fit from starting',
    async (systemPrompt) => {
      await expect(startCall({ agent: { systemPrompt } })).rejects.toMatchObject({
        code: 'request_too_large',
      });
    },
  );
});

describe.each([false, true])('an update that the server refuses (null event_id: %s)', (hidesEventIds) => {
  const script = { hidesEventIds };

  it('is sent smaller, with one response after it', async () => {
    const started = await startCall({
      agent: withRefunds(dense(2500), { systemPrompt: english(9000) }),
      script,
    });
    await loadAndRefund(started);
    expect(started.server.session.errors).toEqual(['invalid_value']);
    expect(started.sent().slice(0, 5)).toEqual([
      'session.update',
      'output load_refunds',
      'session.update',
      'system',
      'follow_up',
    ]);
  });

  it('unlocks nothing meanwhile', async () => {
    const fixed = withRefunds(dense(2500), { systemPrompt: english(9000), toolList: 'fixed' });
    const { server, speak, replies, runs, requestsAfter } = await startCall({ agent: fixed, script });
    server.session.delayed = [];
    await speak(calls(useSkill('refunds')));
    server.session.deliver(2);
    replies.push(calls(refund('blind')), calls(refund('seeing')));
    server.session.respond();
    await server.session.settle();
    await requestsAfter(() => server.session.deliver(), 2);
    expect(runs.map(({ callId }) => callId)).toEqual(['seeing']);
  });

  it("for a tool's schema leaves that skill out, and the call goes on", async () => {
    const checkTool = (name) => (name === 'process_refund' ? 'Invalid schema.' : undefined);
    const { speak, events } = await startCall({ script: { ...script, checkTool } });
    const requests = await speak(calls(useSkill('refunds')), calls(useSkill('refunds', 'again')), DONE);
    expect(requests[2].results.again).toContain('cannot help with that');
    expect(toolNames(requests[2])).toEqual(['find_order', 'use_skill']);
    expect(events.find(({ type }) => type === 'warning').message).toContain('Invalid schema.');
  });

  it('with nothing smaller to send is reported, and the call goes on', async () => {
    const billing = agent({ systemPrompt: dense(6000), tools: [tool({ name: 'bill', handler: () => '' })] });
    const { speak, codes } = await startCall({ agent: { handoffs: { billing } }, script });
    await speak(calls({ name: 'handoff_to', args: { name: 'billing' }, id: 'h' }), DONE);
    await speak(DONE);
    expect(codes('error')).toEqual(['request_too_large']);
  });
});

it("sends an update again after the server's own errors, with the limit as it was", async () => {
  const started = await startCall();
  started.server.session.failingUpdates = 3;
  expect((await loadAndRefund(started)).instructions).toContain(REFUND_TEXT);
  expect([started.server.session.failingUpdates < 0, started.codes('warning')]).toEqual([true, []]);
});
