export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]!;
  return total;
}

/** NaN when there are no values. */
export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** The share of items that pass a test. NaN when there are none. */
export function share<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.filter(test).length / items.length;
}
