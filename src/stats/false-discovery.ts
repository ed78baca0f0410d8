/**
 * Benjamini-Hochberg q-values, in the order of the p-values. Among tests kept for a q-value of at most
 * 0.05, 5% are expected to be false.
 */
export function falseDiscoveryRates(pValues: readonly number[]): number[] {
  const weakestFirst = [...pValues.keys()].sort((a, b) => pValues[b]! - pValues[a]!);
  const rates = [...pValues];
  let lowest = 1;
  for (const [place, test] of weakestFirst.entries()) {
    const rank = pValues.length - place;
    lowest = Math.min(lowest, (pValues[test]! * pValues.length) / rank);
    rates[test] = lowest;
  }
  return rates;
}
