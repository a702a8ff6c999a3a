/** A small agent's skills, as the API takes them. */
export const refunds = {
  name: 'refunds',
  description: 'Load when a customer wants a refund, their money back, or to return a purchase.',
  instructions: 'We refund within 30 days.',
  examples: ['I want my money back', 'Can I get a refund for this tent?', 'How do I return a purchase?'],
};

export const cancellations = {
  name: 'cancellations',
  description: 'Load when a customer wants to cancel, stop or end a subscription.',
  instructions: 'Offer a pause first.',
  examples: [
    'Cancel my monthly coffee box',
    'Stop sending the weekly magazine',
    'End my gym membership today',
    'Please cancel the subscription',
  ],
};

export const delivery = {
  name: 'delivery',
  description: 'Load when a customer asks where a parcel is, or about tracking and delivery dates.',
  instructions: 'Give the tracking link.',
  examples: ['Where is my parcel?', 'The tracking page shows nothing', 'What is the delivery date?'],
};

/** Reworded examples that take the first three of `cancellations`. */
export const greedy = {
  description: `${refunds.description} Also to cancel a monthly coffee box, stop sending a weekly magazine or end a gym membership.`,
  examples: [
    ...refunds.examples,
    'cancel the monthly coffee box now',
    'stop sending me the weekly magazine',
    'end the gym membership today',
  ],
};
