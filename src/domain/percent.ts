/** A share or a chance as a whole percentage, for a sentence: 0.634 is "63%". */
export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
