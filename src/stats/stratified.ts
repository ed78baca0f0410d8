import { mean, share, sum } from './mean.ts';
import { twoSidedNormalP } from './normal.ts';
import { squaredLength } from './sparse.ts';

export interface Comparison {
  /** The mean outcome of the exposed less that of the rest, pooled over strata. NaN if none has both. */
  readonly difference: number;
  readonly p: number;
}

/**
 * Prepares to compare any exposed subset of the items with the rest, only ever within a stratum. The test
 * is Mantel and Haenszel's, with the variance taken over clusters, since items of one cluster move together.
 */
export function compareWithinStrata<T>(
  strata: readonly (readonly T[])[],
  outcomeOf: (item: T) => number,
  clusterOf: (item: T) => string,
): (exposed: ReadonlySet<T>) => Comparison {
  const clusters = new Map([...new Set(strata.flat().map(clusterOf))].map((name, id) => [name, id]));
  const centred = strata.map((items) => {
    const average = mean(items.map(outcomeOf));
    return items.map((item) => ({
      item,
      excess: outcomeOf(item) - average,
      cluster: clusters.get(clusterOf(item))!,
    }));
  });
  return (exposed) => {
    const scores = new Float64Array(clusters.size);
    let spread = 0;
    for (const members of centred) {
      const rate = share(members, ({ item }) => exposed.has(item));
      for (const { item, excess, cluster } of members) {
        const exposure = Number(exposed.has(item)) - rate;
        scores[cluster]! += exposure * excess;
        spread += exposure ** 2;
      }
    }
    const variance = squaredLength(scores);
    const p = variance === 0 ? 1 : twoSidedNormalP(sum(scores) / Math.sqrt(variance));
    return { difference: sum(scores) / spread, p };
  };
}
