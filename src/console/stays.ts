/** Steps in a row that have the same value. */
export interface Stay<Value> {
  readonly value: Value;
  readonly from: number;
  /** The index after its last step. */
  readonly to: number;
}

export function staysOf<Value>(values: readonly Value[]): Stay<Value>[] {
  const starts = [...values.keys()].filter((at) => at === 0 || values[at] !== values[at - 1]);
  return starts.map((from, i) => ({ value: values[from]!, from, to: starts[i + 1] ?? values.length }));
}
