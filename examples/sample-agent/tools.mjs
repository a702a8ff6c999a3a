// The code behind the tool that the sample's skills name. Yours would ask your order system.
import { tool } from 'skillcue';

const ORDERS = new Map([
  ['A-1001', { item: 'Trail stove', paid: 59, status: 'delivered', days_since_delivery: 6 }],
  ['A-1042', { item: 'Two-person tent', paid: 240, status: 'delivered', days_since_delivery: 38 }],
  ['A-1077', { item: 'Rain jacket', paid: 120, status: 'in_transit', days_since_dispatch: 2 }],
]);

export const lookUpOrder = tool({
  name: 'look_up_order',
  description: 'Find an order: its item, the dollars paid, and where it is.',
  parameters: {
    type: 'object',
    properties: { order_id: { type: 'string', description: 'Such as A-1001' } },
    required: ['order_id'],
  },
  handler: ({ order_id }) => ORDERS.get(order_id.toUpperCase()) ?? { error: 'No order has this number.' },
});
