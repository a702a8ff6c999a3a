import type { Transport } from './transport.js';

export function sharingCalls(_transport: Transport) {
  return {};
}
