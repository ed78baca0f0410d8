/** The chance that a positive outscores a negative, ties counting half. NaN unless both occur. */
export function auroc(scores: ArrayLike<number>, positive: ArrayLike<boolean>): number {
  const all = Array.from(scores);
  const positives = Float64Array.from(all.filter((_, i) => positive[i])).sort();
  const negatives = Float64Array.from(all.filter((_, i) => !positive[i])).sort();
  let below = 0;
  let notAbove = 0;
  let wins = 0;
  for (const score of positives) {
    while (below < negatives.length && negatives[below]! < score) below++;
    while (notAbove < negatives.length && negatives[notAbove]! <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (positives.length * negatives.length);
}
