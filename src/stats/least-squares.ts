const SWEEPS = 500;

/**
 * The weights, none below zero, that best turn each row into its target. It descends one coordinate at a
 * time on the normal equations, so a sweep costs the same however many rows there are.
 */
export function nonNegativeLeastSquares(
  rows: readonly (readonly number[])[],
  targets: readonly number[],
): number[] {
  const width = rows[0]?.length ?? 0;
  const gram = Array.from({ length: width }, () => new Float64Array(width));
  const moments = new Float64Array(width);
  for (const [r, row] of rows.entries()) {
    for (let i = 0; i < width; i++) {
      moments[i]! += row[i]! * targets[r]!;
      for (let j = 0; j < width; j++) gram[i]![j]! += row[i]! * row[j]!;
    }
  }
  const weights = gram.map(() => 0);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [i, products] of gram.entries()) {
      if (products[i] === 0) continue;
      let residual = moments[i]!;
      for (let j = 0; j < width; j++) residual -= products[j]! * weights[j]!;
      weights[i] = Math.max(0, weights[i]! + residual / products[i]!);
    }
  }
  return weights;
}
