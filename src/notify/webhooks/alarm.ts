/** Lets one loop sleep until the earliest time that anyone has asked for. */
export class Alarm {
  #time = Infinity;
  #timer?: NodeJS.Timeout;
  #ring?: () => void;

  /** By default, at once. A time asked for while the loop is awake counts for its next sleep. */
  set(time = 0): void {
    if (time >= this.#time) return;
    this.#time = time;
    if (this.#ring) this.#arm(this.#ring);
  }

  async sleep(atMostMs: number): Promise<void> {
    this.set(Date.now() + atMostMs);
    await new Promise<void>((ring) => this.#arm(ring));
    this.#ring = undefined;
    this.#time = Infinity;
  }

  /** Even "at once" waits for the event loop, so that a burst of calls wakes the sleeper once. */
  #arm(ring: () => void): void {
    clearTimeout(this.#timer);
    this.#ring = ring;
    this.#timer = setTimeout(ring, Math.max(0, this.#time - Date.now()));
  }
}
