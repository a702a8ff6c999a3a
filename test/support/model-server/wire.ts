import type { ModelRequest, Reply } from '../../rules/driver.js';

/** One provider's HTTP format. */
export interface Wire {
  read(body): ModelRequest;
  /** Why the provider would answer 400. */
  refusal?(body): string | undefined;
  json(reply: Reply, id: string): object;
  events(reply: Reply, id: string): object[];
}

export function argsText({ args = {} }: { args?: object | string }) {
  return typeof args === 'string' ? args : JSON.stringify(args);
}
