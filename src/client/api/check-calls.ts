import type { Transport } from './transport.js';

export function checkCalls(_transport: Transport) {
  return {};
}
