import { Gauge, Histogram, Registry } from 'prom-client';
import { Tally, type TallyOptions } from './tally.ts';

export const METRICS_CONTENT_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

/** All that `/metrics` shows. Each service has its own, so several can share a process. */
export class Exposition {
  readonly registry = new Registry();
  readonly #tallies: Tally[] = [];

  tally(options: TallyOptions): Tally {
    const tally = new Tally(this.registry, options);
    this.#tallies.push(tally);
    return tally;
  }

  gauge(name: string, help: string, labelNames: readonly string[] = []): Gauge {
    return new Gauge({ name: `trapline_${name}`, help, labelNames, registers: [this.registry] });
  }

  histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name: `trapline_${name}`, help, buckets, registers: [this.registry] });
  }

  render(toPrometheus: boolean): Promise<string> {
    for (const tally of this.#tallies) tally.publish(toPrometheus);
    return this.registry.metrics();
  }
}
