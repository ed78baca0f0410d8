import { entropy } from './entropy.ts';
import { groupBy, tally } from './group.ts';
import { sum } from './mean.ts';

export interface VMeasure {
  /** 1 when every cluster holds one label. */
  readonly homogeneity: number;
  /** 1 when every label lies in one cluster. */
  readonly completeness: number;
  readonly v: number;
}

function entropyOf(values: readonly unknown[]): number {
  return entropy([...tally(values).values()]);
}

/** The share of the entropy of `hidden` that knowing `known` removes. */
function explained(hidden: readonly unknown[], known: readonly unknown[]): number {
  const before = entropyOf(hidden);
  if (before === 0) return 1;
  const groups = [...groupBy(hidden.keys(), (i) => known[i]).values()];
  const after = sum(groups.map((group) => group.length * entropyOf(group.map((i) => hidden[i]))));
  return Math.max(0, 1 - after / hidden.length / before);
}

/** How well a clustering agrees with labels: `2hc / (h + c)`. */
export function vMeasure(labels: readonly unknown[], clusters: readonly unknown[]): VMeasure {
  const homogeneity = explained(labels, clusters);
  const completeness = explained(clusters, labels);
  const both = homogeneity + completeness;
  return { homogeneity, completeness, v: both === 0 ? 0 : (2 * homogeneity * completeness) / both };
}
