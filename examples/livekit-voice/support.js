import { setTimeout as sleep } from 'node:timers/promises';
import { agent, tool } from 'skillcue';

/** Sample data, in place of your order system. */
const orders = [
  { number: 1001, item: 'kettle', dollars: 40, status: 'delivered', day: 'Monday' },
  { number: 1002, item: 'toaster', dollars: 65, status: 'on its way', day: 'Thursday' },
];

/** @param {unknown} number */
const findOrder = (number) => orders.find((order) => order.number === number);

/**
 * @param {Record<string, object>} more
 * @returns {Record<string, unknown>}
 */
const orderSchema = (more = {}) => ({
  type: 'object',
  properties: { order: { type: 'integer' }, ...more },
  required: ['order', ...Object.keys(more)],
});

const lookUpOrder = tool({
  name: 'look_up_order',
  description: 'Find an order by its number.',
  parameters: orderSchema(),
  handler: (args) => findOrder(args.order) ?? { error: 'There is no such order.' },
});

const issueRefund = tool({
  name: 'issue_refund',
  description: 'Refund an order in full.',
  parameters: orderSchema(),
  reassurance: { message: 'One moment while I send that.', afterMs: 500 },
  async handler(args, { signal }) {
    // As slow as a payment provider. The signal stops it if the caller cuts in.
    await sleep(2000, undefined, { signal });
    const order = findOrder(args.order);
    // A playbook guides the model. Only the handler can enforce.
    if (order?.status !== 'delivered' || order.dollars > 100) return { error: 'It cannot be refunded.' };
    order.status = 'refunded';
    return { refunded: order.dollars };
  },
});

const moveDelivery = tool({
  name: 'move_delivery',
  description: 'Set the day on which an order comes.',
  parameters: orderSchema({ day: { enum: ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday'] } }),
  handler(args) {
    const order = findOrder(args.order);
    if (order?.status !== 'on its way') return { error: 'It cannot be moved.' };
    order.day = String(args.day);
    return order;
  },
});

const refunds = {
  name: 'refunds',
  description: 'Load when a caller wants money back for an order.',
  instructions: `1. Look the order up. Only a delivered order can be refunded.
2. Say the amount, and wait for a yes.
3. Refund at most $100. For more, say that a colleague will call back within a day.
4. Tell the caller that the money arrives within five working days.`,
  tools: [issueRefund],
};

const delivery = {
  name: 'delivery',
  description: 'Load when a caller wants an order to come on another day.',
  instructions: `1. Look the order up. One that is already delivered cannot be moved.
2. We deliver from Monday to Friday. Ask which day suits.
3. Move the delivery, and repeat the new day.`,
  tools: [moveDelivery],
};

/** Built once, and shared by every call. */
export const support = agent({
  systemPrompt: 'You answer the phone for a kitchenware shop. Keep to one or two short, plain sentences.',
  skills: [refunds, delivery],
  tools: [lookUpOrder],
});
