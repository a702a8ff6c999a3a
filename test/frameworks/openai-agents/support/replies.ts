export const ANSWER = { text: 'Done.' };
export const calls = (...list) => ({ calls: list });
export const load = (name) => ({ name: 'skill', args: { name }, id: `load_${name}` });
export const refund = (id) => ({ name: 'process_refund', args: { amount: 20 }, id });
