import { sum } from './mean.ts';

/** Shannon entropy in bits, of shares or of counts. */
export function entropy(weights: ArrayLike<number>): number {
  const total = sum(weights);
  let bits = 0;
  for (let i = 0; i < weights.length; i++) {
    const p = weights[i]! / total;
    if (p > 0) bits -= p * Math.log2(p);
  }
  return bits;
}
