import type { Random } from './random.ts';

/** The inputs that are left when each is hidden with this chance. */
export function thinned(on: ArrayLike<number>, dropout: number, random: Random): number[] {
  const kept: number[] = [];
  for (let i = 0; i < on.length; i++) if (random() >= dropout) kept.push(on[i]!);
  return kept;
}
