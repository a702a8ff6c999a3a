import type { Transport } from './transport.js';

export function chatCalls(_transport: Transport) {
  return {};
}
