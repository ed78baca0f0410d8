import { clamp } from './clamp.ts';
import { sum } from './mean.ts';

/**
 * Jensen-Shannon divergence in bits, from 0 (same) to 1 (disjoint). Takes shares or counts over the same
 * outcomes. NaN if either side is empty.
 */
export function jsd(left: ArrayLike<number>, right: ArrayLike<number>): number {
  const leftTotal = sum(left);
  const rightTotal = sum(right);
  if (leftTotal === 0 || rightTotal === 0) return Number.NaN;
  let bits = 0;
  for (let i = 0; i < left.length; i++) {
    const p = left[i]! / leftTotal;
    const q = right[i]! / rightTotal;
    const middle = (p + q) / 2;
    if (p > 0) bits += p * Math.log2(p / middle);
    if (q > 0) bits += q * Math.log2(q / middle);
  }
  return clamp(bits / 2, 0, 1);
}
