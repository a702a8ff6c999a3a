import { tool } from '../../src/core/index.js';

export const REFUND_TEXT = 'Verify the order id. Never refund more than $500.';
export const DELIVERY_TEXT = 'Offer the three nearest delivery days.';

/** A small agent's parts, with a record of what its handlers ran. */
export function shop() {
  const runs = [];
  const recorded = (name, parameters?) =>
    tool({
      name,
      description: `Runs ${name}.`,
      parameters,
      handler: (args, { context, callId }) => {
        runs.push({ name, args, context, callId });
        return { done: name };
      },
    });
  const refund = recorded('process_refund', {
    type: 'object',
    properties: { amount: { type: 'number' } },
    required: ['amount'],
  });
  const reschedule = recorded('move-delivery');
  const refunds = {
    name: 'refunds',
    description: 'Process a customer refund.',
    instructions: REFUND_TEXT,
    tools: ['process_refund'],
  };
  const delivery = {
    name: 'delivery',
    description: 'Change a delivery day.',
    instructions: DELIVERY_TEXT,
    tools: ['move-delivery'],
  };
  const options = {
    systemPrompt: 'You are the support line.',
    skills: [refunds, delivery],
    tools: [recorded('find_order')],
    skillTools: [refund, reschedule],
  };
  return { runs, refunds, delivery, options };
}
