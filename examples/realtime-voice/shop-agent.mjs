import { setTimeout as sleep } from 'node:timers/promises';
import { agent, tool } from 'skillcue';

const orders = new Map([
  ['1001', { item: 'Desk lamp', total: 49, status: 'delivered' }],
  ['1002', { item: 'Standing desk', total: 620, status: 'delivered' }],
]);
const byOrderId = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const NO_SUCH_ORDER = { error: 'There is no such order.' };

const findOrder = tool({
  name: 'find_order',
  description: 'Look up an order by its id.',
  parameters: byOrderId,
  handler: ({ id }) => orders.get(id) ?? NO_SUCH_ORDER,
});

const refundOrder = tool({
  name: 'refund_order',
  description: 'Refund an order in full.',
  parameters: byOrderId,
  reassurance: 'One moment while I put that through.',
  async handler({ id }) {
    const order = orders.get(id);
    if (!order) return NO_SUCH_ORDER;
    if (order.status === 'refunded') return { error: 'This order was refunded already.' };
    // A playbook guides the model. The handler is what enforces the rule.
    if (order.total > 500) return { error: 'A refund over $500 needs a supervisor.' };
    order.status = 'refunded';
    // Stands in for a slow payment provider, so that you hear the holding line.
    await sleep(3000);
    return { refunded: order.total };
  },
});

export const shopAgent = agent({
  systemPrompt:
    'You answer the phone for a furniture shop. Be brief and warm. Say goodbye before you hang up.',
  tools: [findOrder],
  skills: [
    {
      name: 'refunds',
      description: 'The caller wants money back for an order.',
      instructions:
        'Look up the order and read back its item and total. Once the caller agrees, call refund_order. ' +
        'Over $500, say that a supervisor will call back within a day.',
      tools: [refundOrder],
    },
    {
      name: 'opening-hours',
      description: 'The caller asks when the showroom is open.',
      instructions: 'The showroom is open from 10 to 6, Monday to Saturday, and closed on public holidays.',
    },
  ],
});
