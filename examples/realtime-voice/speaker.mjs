/** 16-bit mono at 24 kHz. */
const BYTES_PER_MS = 48;
const FRAME_BYTES = 20 * BYTES_PER_MS;
/** How far ahead of the clock audio is written. */
const LEAD_MS = 100;

/** The model's audio arrives faster than it is spoken. Writing it at speaking pace lets the caller cut in. */
export class Speaker {
  #frames = [];
  #playsUntil = 0;
  #received = { itemId: '', bytes: 0 };
  #whenQuiet;

  constructor(output) {
    setInterval(() => {
      const now = performance.now();
      while (this.#frames.length > 0 && this.#playsUntil < now + LEAD_MS) {
        const { audio } = this.#frames.shift();
        output.write(audio);
        this.#playsUntil = Math.max(this.#playsUntil, now) + audio.length / BYTES_PER_MS;
      }
      if (this.#frames.length === 0) this.#whenQuiet?.();
    }, 20).unref();
  }

  play(itemId, audio) {
    if (this.#received.itemId !== itemId) this.#received = { itemId, bytes: 0 };
    for (let start = 0; start < audio.length; start += FRAME_BYTES) {
      const atMs = Math.floor((this.#received.bytes + start) / BYTES_PER_MS);
      this.#frames.push({ itemId, atMs, audio: audio.subarray(start, start + FRAME_BYTES) });
    }
    this.#received.bytes += audio.length;
  }

  /** Returns the first frame that was not played, if there was one. */
  stop() {
    return this.#frames.splice(0)[0];
  }

  quiet() {
    return new Promise((resolve) => {
      this.#whenQuiet = resolve;
    });
  }
}
