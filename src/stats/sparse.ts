/** A vector given by its entries that are not zero. */
export interface Sparse {
  readonly indices: readonly number[];
  readonly values: readonly number[];
}

/** All zeros when there are no vectors. */
export function meanVector(vectors: readonly Sparse[], dimensions: number): Float64Array {
  const dense = new Float64Array(dimensions);
  for (const { indices, values } of vectors) {
    for (let i = 0; i < indices.length; i++) dense[indices[i]!]! += values[i]! / vectors.length;
  }
  return dense;
}

export function squaredLength(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]! ** 2;
  return total;
}
