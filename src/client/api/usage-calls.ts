import type { Transport } from './transport.js';

export function usageCalls(_transport: Transport) {
  return {};
}
