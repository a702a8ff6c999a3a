import { randomBytes } from 'node:crypto';

interface ModelCall {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: string;
}

/**
 * Gives each call of a turn an id of its own. Some servers count from `call_0` in every reply, and the
 * runtime would take their new calls for repeats. The same call made twice in a turn is still a repeat.
 */
export class CallIds {
  readonly #taken: Set<string>;
  readonly #given = new Map<string, string>();

  constructor(earlierIds: Iterable<string>) {
    this.#taken = new Set(earlierIds);
  }

  of({ toolCallId, toolName, input }: ModelCall): string {
    const key = JSON.stringify([toolCallId, toolName, input]);
    const isTaken = this.#taken.has(toolCallId);
    const id = this.#given.get(key) ?? (isTaken ? `call_${randomBytes(12).toString('hex')}` : toolCallId);
    this.#given.set(key, id);
    this.#taken.add(id);
    return id;
  }
}
