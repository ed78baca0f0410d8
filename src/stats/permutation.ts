import { sum } from './mean.ts';
import { seededRandom } from './random.ts';

export interface PermutationOptions {
  readonly sides?: 1 | 2;
  readonly resamples?: number;
  readonly seed?: number;
}

/** Lets equal totals compare as equal despite rounding. */
const SLACK = 1e-9;

/**
 * The p-value of paired differences under random sign flips. One-sided, it asks whether their total is
 * above zero. For a test clustered by task, pass one total for each task. It is exact when the sign
 * patterns are no more than `resamples`.
 */
export function signPermutationTest(
  differences: readonly number[],
  { sides = 1, resamples = 10_000, seed = 1 }: PermutationOptions = {},
): number {
  const moved = differences.filter((difference) => difference !== 0);
  const strength = sides === 1 ? (total: number): number => total : Math.abs;
  const observed = strength(sum(moved));
  const exact = 2 ** moved.length <= resamples;
  const patterns = exact ? 2 ** moved.length : resamples;
  const random = seededRandom(seed);
  let asStrong = 0;
  for (let pattern = 0; pattern < patterns; pattern++) {
    let total = 0;
    for (let i = 0; i < moved.length; i++) {
      const flipped = exact ? (pattern >> i) & 1 : random() < 0.5;
      total += flipped ? -moved[i]! : moved[i]!;
    }
    if (strength(total) >= observed - SLACK) asStrong++;
  }
  return exact ? asStrong / patterns : (asStrong + 1) / (patterns + 1);
}
