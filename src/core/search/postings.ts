import { countEach } from './terms.js';

const WORK_SLICE_MS = 15;

/** For each term, the documents that hold it and how often. */
export class Postings {
  /** Document numbers and counts alternate, which takes far less memory than pairs. */
  readonly #lists = new Map<string, number[]>();
  readonly lengths: number[] = [];
  #pausedAt = Date.now();

  /** Gives way to the event loop now and then, so that indexing does not stall a call's audio. */
  async add(terms: readonly string[]): Promise<void> {
    const document = this.lengths.push(terms.length) - 1;
    for (const [term, count] of countEach(terms)) {
      const list = this.#lists.get(term);
      if (list) list.push(document, count);
      else this.#lists.set(term, [document, count]);
    }
    if (Date.now() - this.#pausedAt > WORK_SLICE_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      this.#pausedAt = Date.now();
    }
  }

  terms(): Iterable<string> {
    return this.#lists.keys();
  }

  /** High for a term that few documents hold. */
  rarity(term: string): number {
    const holders = (this.#lists.get(term)?.length ?? 0) / 2;
    return 1 + Math.log((1 + this.lengths.length) / (1 + holders));
  }

  visit(term: string, visitor: (document: number, count: number) => void): void {
    const list = this.#lists.get(term) ?? [];
    for (let index = 0; index < list.length; index += 2) visitor(list[index] ?? 0, list[index + 1] ?? 0);
  }
}
