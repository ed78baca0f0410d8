import { Counter, type Registry } from 'prom-client';
import type { Cohort } from './cohorts.ts';
import { labelValue, OVERFLOW } from './label.ts';

export interface TallyOptions {
  /** Without `trapline_` and `_total`. */
  readonly name: string;
  readonly help: string;
  /** The cohort's labels first, then the tally's own. */
  readonly labels?: readonly string[];
  /** Its figures can fall. A fall is counted in a twin, `<name>_retracted_total`. */
  readonly retractable?: boolean;
}

interface Series {
  readonly labels: Record<string, string>;
  value: number;
  /** How much of `value` the counters hold. */
  published: number;
  /** Whether Prometheus has been shown this series. */
  introduced: boolean;
}

/** For figures about the service itself, which no cohort divides. */
export const NO_COHORT: Cohort = [];

const MAX_SERIES_PER_COHORT = 256;
/** Sums of money drift by less than this as they are taken back and added again. */
const ROUNDING = 1e-9;

/** A family of counters that adds up in plain numbers, and meets prom-client's label hashing only at a scrape. */
export class Tally {
  readonly #labels: readonly string[];
  readonly #added: Counter;
  readonly #retracted?: Counter;
  readonly #series = new Map<Cohort, Map<string, Series>>();

  constructor(registry: Registry, { name, help, labels = [], retractable }: TallyOptions) {
    const counter = (stem: string, meaning: string): Counter =>
      new Counter({
        name: `trapline_${stem}_total`,
        help: meaning,
        labelNames: labels,
        registers: [registry],
      });
    this.#labels = labels;
    this.#added = counter(name, help);
    if (retractable) {
      this.#retracted = counter(`${name}_retracted`, `To subtract from trapline_${name}_total.`);
    }
  }

  /** Adding 0 makes the series exist. */
  add(cohort: Cohort, amount: number, ...values: string[]): void {
    const series = this.#seriesOf(cohort, values);
    if (Number.isFinite(amount)) series.value += amount;
  }

  /**
   * Brings the counters up to date. `rate()` sees only what a series gains after its first sample, so
   * Prometheus is shown a new series at 0, and its value one scrape later.
   */
  publish(toPrometheus: boolean): void {
    for (const ofCohort of this.#series.values()) {
      for (const series of ofCohort.values()) {
        if (toPrometheus && !series.introduced) this.#introduce(series);
        else this.#settle(series);
      }
    }
  }

  #introduce(series: Series): void {
    this.#startAtZero(series.labels);
    series.published = 0;
    series.introduced = true;
  }

  /** Without a twin, a counter whose figure has fallen waits for it to catch up. */
  #settle(series: Series): void {
    const change = series.value - series.published;
    if (Math.abs(change) < ROUNDING) return;
    if (change > 0) this.#added.inc(series.labels, change);
    else if (this.#retracted) this.#retracted.inc(series.labels, -change);
    else return;
    series.published = series.value;
  }

  #startAtZero(labels: Series['labels']): void {
    for (const counter of [this.#added, this.#retracted]) {
      counter?.remove(labels);
      counter?.inc(labels, 0);
    }
  }

  #seriesOf(cohort: Cohort, values: readonly string[]): Series {
    let ofCohort = this.#series.get(cohort);
    if (!ofCohort) {
      ofCohort = new Map();
      this.#series.set(cohort, ofCohort);
    }
    const key = values.length === 1 ? values[0]! : values.join('\n');
    const known = ofCohort.get(key);
    if (known) return known;
    if (ofCohort.size >= MAX_SERIES_PER_COHORT && values.some((value) => value !== OVERFLOW)) {
      return this.#seriesOf(cohort, Array(values.length).fill(OVERFLOW));
    }
    const all = [...cohort, ...values.map(labelValue)];
    const labels = Object.fromEntries(this.#labels.map((label, i) => [label, all[i]!]));
    const series = { labels, value: 0, published: 0, introduced: false };
    this.#startAtZero(labels);
    ofCohort.set(key, series);
    return series;
  }
}
