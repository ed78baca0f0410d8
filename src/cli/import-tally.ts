import { keyOf, type RawEvent } from '../domain/event.ts';
import { sum } from '../stats/mean.ts';

/** Counts runs and their steps as the store will, although a call may be reported more than once. */
export class ImportTally {
  /** For each run, the calls that each source reported. */
  readonly #runs = new Map<string, Map<string, Set<string | number>>>();

  add(events: readonly RawEvent[]): void {
    for (const event of events) {
      if (event.kind !== 'call' && event.kind !== 'end') continue;
      const sources = this.#runs.get(keyOf(event)) ?? new Map();
      this.#runs.set(keyOf(event), sources);
      if (event.kind === 'end' || event.supplement) continue;
      const calls = sources.get(event.source) ?? new Set();
      sources.set(event.source, calls.add(event.id ?? calls.size));
    }
  }

  get counts(): { runs: number; steps: number; without_steps: number } {
    const lengths = [...this.#runs.values()].map((sources) =>
      Math.max(0, ...[...sources.values()].map((calls) => calls.size)),
    );
    const runs = lengths.filter((length) => length > 0).length;
    const steps = sum(lengths);
    return { runs, steps, without_steps: lengths.length - runs };
  }
}
