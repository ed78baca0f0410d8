import type { Verdict } from '../../../domain/verdict.ts';

/** Whether a step's atom was the likeliest one a step earlier. Undefined where nothing was predicted. */
export function wasForeseen(verdicts: readonly Verdict[], index: number): boolean | undefined {
  const predicted = verdicts[index - 1]?.next[0];
  return predicted && predicted.atom === verdicts[index]!.atom;
}
