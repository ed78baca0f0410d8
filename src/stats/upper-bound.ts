import { quantile } from './quantile.ts';

/**
 * The value that a further draw exceeds with this chance, whatever the distribution: one more draw is as
 * likely to fall in any of the n + 1 gaps between n values. Null with too few: a chance of 5% takes 19.
 */
export function upperBound(values: readonly number[], chance: number): number | null {
  const gapsAbove = chance * (values.length + 1);
  return gapsAbove < 1 ? null : quantile(values, 1 - (gapsAbove - 1) / (values.length - 1));
}
