import { quantile } from './quantile.ts';
import { randomIndex, seededRandom } from './random.ts';

export type Interval = readonly [low: number, high: number];

export interface BootstrapOptions {
  readonly resamples?: number;
  readonly level?: number;
  readonly seed?: number;
}

/**
 * The percentile interval of a statistic when whole clusters are drawn with replacement. A cluster is
 * whatever stands for one task: its runs (see `groupByTask`) or, much faster, their totals.
 * Null with fewer than two clusters, or if the statistic is never finite.
 */
export function bootstrapInterval<Cluster>(
  clusters: readonly Cluster[],
  statistic: (drawn: readonly Cluster[]) => number,
  { resamples = 2000, level = 0.95, seed = 1 }: BootstrapOptions = {},
): Interval | null {
  if (clusters.length < 2) return null;
  const random = seededRandom(seed);
  const drawn = [...clusters];
  const estimates: number[] = [];
  for (let resample = 0; resample < resamples; resample++) {
    for (let i = 0; i < drawn.length; i++) drawn[i] = clusters[randomIndex(clusters.length, random)]!;
    const estimate = statistic(drawn);
    if (Number.isFinite(estimate)) estimates.push(estimate);
  }
  if (estimates.length === 0) return null;
  const tail = (1 - level) / 2;
  return [quantile(estimates, tail), quantile(estimates, 1 - tail)];
}
