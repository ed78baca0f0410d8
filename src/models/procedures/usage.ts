import { tally } from '../../stats/group.ts';
import { sum } from '../../stats/mean.ts';
import { meanVector, type Sparse } from '../../stats/sparse.ts';
import type { Token } from './vocabulary.ts';

/** ProcGrep's fingerprint of a run: its token counts, normalised. */
export function tokenShares(tokens: readonly Token[]): Sparse {
  const counts = tally(tokens);
  return { indices: [...counts.keys()], values: [...counts.values()].map((count) => count / tokens.length) };
}

/** The same of an agent: the mean over its runs. `limit` is the vocabulary's `tokenLimit`. */
export function meanShares(runs: readonly (readonly Token[])[], limit: number): Float64Array {
  return meanVector(runs.filter((tokens) => tokens.length > 0).map(tokenShares), limit);
}

/** The fewest tokens that cover a share of all uses. */
export function repertoire(runs: readonly (readonly Token[])[], coverage = 0.9): number {
  const counts = [...tally(runs.flat()).values()].sort((a, b) => b - a);
  const total = sum(counts);
  let covered = 0;
  let tokens = 0;
  while (covered / total < coverage) covered += counts[tokens++]!;
  return tokens;
}
