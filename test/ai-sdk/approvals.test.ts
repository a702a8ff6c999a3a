import { generateText } from 'ai';
import { describe, expect, it } from 'vitest';
import { withSkills } from '../../src/adapters/ai-sdk/index.js';
import { createLiveAgent } from '../../src/core/agent/live-agent.js';
import { agent } from '../../src/core/index.js';
import { shop } from '../support/shop.js';
import { ANSWER, calls, load, newMessages, refund, resuming, scripted, user, useSkill } from './support.js';

describe.each([
  ['prompt', useSkill],
  ['result', load],
])('an approval with saved state and %s delivery', (delivery, loader) => {
  async function askToApprove(replies) {
    const parts = shop();
    const server = await scripted('Anthropic');
    const handoffs = {
      billing: agent({ ...parts.options, skills: [], tools: parts.options.skillTools, skillTools: [] }),
    };
    const live = createLiveAgent({ ...parts.options, delivery, toolList: 'fixed', handoffs });
    const open = resuming(live.agent);
    const messages = [];

    async function send(message, script, prepare = (_conversation) => {}) {
      const conversation = open();
      prepare(conversation);
      messages.push(message);
      server.script.push(...script);
      const options = await withSkills(conversation, { model: server.model, messages: [...messages] });
      // The one way to ask for approval that both versions of the SDK have.
      options.tools.process_refund.needsApproval = true;
      const result = await generateText(options);
      messages.push(...(await newMessages(result)));
      return result;
    }

    const { content } = await send(user('Money back.'), replies);
    const { approvalId } = content.find(({ type }) => type === 'tool-approval-request');
    const approval = {
      role: 'tool',
      content: [{ type: 'tool-approval-response', approvalId, approved: true }],
    };
    return {
      ...parts,
      live,
      async resultAfter({ message = approval, prepare = undefined } = {}) {
        await send(message, [ANSWER], prepare);
        return server.requests.at(-1).results.r;
      },
    };
  }
  const LOADED = [calls(loader('refunds')), calls(refund('r'))];

  it('runs a call that was made under its playbook', async () => {
    const { resultAfter, runs } = await askToApprove(LOADED);
    expect([await resultAfter(), runs.length]).toEqual(['{"done":"process_refund"}', 1]);
  });

  it('refuses one whose skill the host loaded only afterwards', async () => {
    const { resultAfter, runs } = await askToApprove([calls(refund('r'))]);
    expect(await resultAfter({ prepare: (conversation) => conversation.load('refunds') })).toContain(
      'did not run',
    );
    expect(runs).toEqual([]);
  });

  it('refuses one whose playbook was corrected while it waited', async () => {
    const { resultAfter, runs, live, refunds } = await askToApprove(LOADED);
    live.update({ systemPrompt: 'Support.', skills: [{ ...refunds, instructions: 'Never refund.' }] });
    expect([await resultAfter(), runs]).toEqual([expect.stringContaining('did not run'), []]);
  });

  it("does not run the next agent's tool of the same name", async () => {
    const handoff = { name: 'handoff_to', args: { name: 'billing' }, id: 'h' };
    const { resultAfter, runs } = await askToApprove([LOADED[0], calls(handoff, refund('r'))]);
    expect([await resultAfter(), runs]).toEqual([expect.stringContaining('another agent'), []]);
  });

  it('goes on when the user writes instead of deciding', async () => {
    const { resultAfter, runs } = await askToApprove(LOADED);
    expect(await resultAfter({ message: user('Never mind.') })).toContain('without approving');
    expect(runs).toEqual([]);
  });
});
