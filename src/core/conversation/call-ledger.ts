import { clip } from '../text/clip.js';
import { digest } from '../text/digest.js';
import { OUTCOME_UNKNOWN, rejected } from '../tools/results.js';
import type { CallRecord } from './state.js';

/** Every call's id is kept for good, but only this much of the latest results, to keep saved state small. */
const KEPT_RESULT_LENGTH = 32_000;
const KEPT_ARGS_LENGTH = 300;
const KEPT_ANSWER_LENGTH = 24;

const RESULT_GONE = JSON.stringify({
  status: 'already_called',
  note: 'This call was already made and was not repeated. Its result is not known here.',
});

/** Lets each call run once, however often a provider or a client repeats it. */
export class CallLedger {
  readonly #records: CallRecord[];
  readonly #byKey: Map<string, CallRecord>;
  readonly #running = new Map<CallRecord, Promise<string>>();
  /** Calls that were marked as interrupted while their arguments were still being checked. */
  readonly #markedEarly = new Set<string>();
  #withResults: CallRecord[];

  /** `records` is the list in the conversation's state, and is updated in place. */
  constructor(records: CallRecord[]) {
    this.#records = records;
    this.#byKey = new Map(records.map((record) => [keyOf(record), record]));
    this.#withResults = records.filter((record) => record.result !== undefined);
  }

  /** `run` may call `amend` with the true result of a call that it had given up on. */
  async once(
    call: { id: string; tool: string; args: unknown },
    run: (amend: (result: string) => void) => Promise<string>,
  ): Promise<string> {
    const args = JSON.stringify(call.args);
    const argsDigest = digest(args);
    const earlier = this.#byKey.get(keyOf(call));
    if (earlier && earlier.argsDigest !== argsDigest) {
      return rejected(`The call id '${call.id}' was already used with other arguments. Make a new call.`);
    }
    if (earlier) return this.#running.get(earlier) ?? earlier.result ?? RESULT_GONE;

    const record: CallRecord = {
      id: call.id,
      tool: call.tool,
      argsDigest,
      args: clip(args, KEPT_ARGS_LENGTH),
    };
    if (this.#markedEarly.delete(keyOf(call))) record.interrupted = true;
    this.#records.push(record);
    this.#byKey.set(keyOf(record), record);
    const running = run((result) => this.#keep(record, result));
    this.#running.set(record, running);
    const result = await running;
    this.#running.delete(record);
    if (record.result === undefined) this.#keep(record, result);
    return result;
  }

  /** The best that is known of a call, or `undefined` if it never started. */
  resultOf(call: { id: string; tool: string }): string | undefined {
    const record = this.#byKey.get(keyOf(call));
    return record && (record.result ?? OUTCOME_UNKNOWN);
  }

  markInterrupted(call: { id: string; tool: string }): void {
    const record = this.#byKey.get(keyOf(call));
    if (record) record.interrupted = true;
    else this.#markedEarly.add(keyOf(call));
  }

  /** The model has answered, but a barge-in can still cut the answer short while it is spoken. */
  markAnswered(answer: string): void {
    const answerEnd = answer
      .trim()
      .slice(-KEPT_ANSWER_LENGTH)
      .replace(/^[\udc00-\udfff]/, '');
    for (const record of this.#records) if (record.interrupted) record.answerEnd = answerEnd;
  }

  takeInterrupted(): CallRecord[] {
    this.#markedEarly.clear();
    return this.#records
      .filter((record) => record.interrupted)
      .map((record) => {
        const marked = { ...record };
        delete record.interrupted;
        delete record.answerEnd;
        return marked;
      });
  }

  #keep(record: CallRecord, result: string): void {
    record.result = result;
    const newestFirst = [record, ...this.#withResults.filter((other) => other !== record).reverse()];
    let length = 0;
    for (const kept of newestFirst) {
      length += (kept.result?.length ?? 0) + (kept.args?.length ?? 0);
      if (length <= KEPT_RESULT_LENGTH || kept === record) continue;
      delete kept.result;
      delete kept.args;
    }
    this.#withResults = newestFirst.filter((kept) => kept.result !== undefined).reverse();
  }
}

function keyOf({ id, tool }: { id: string; tool: string }): string {
  return `${tool} ${id}`;
}
