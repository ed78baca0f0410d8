/** A fork sends inputs above its threshold to the second of two nodes in a row. A leaf has no input. */
export type TreeNode = readonly [value: number, input: number, threshold: number, firstChild: number];

/** Trees whose leaves add up to a shift in log odds. */
export interface Forest {
  readonly roots: readonly number[];
  readonly nodes: readonly TreeNode[];
}

export const LEAF = -1;

/** Gives the forest's total. With `credits`, it also adds each fork's part in that to the fork's input. */
export type Shift = (inputs: Float32Array, credits?: Float64Array) => number;

/** Lays the nodes out in flat arrays, which stay in the processor's cache. */
export function openForest({ roots, nodes }: Forest): Shift {
  const values = Float64Array.from(nodes, (node) => node[0]);
  const forks = Int16Array.from(nodes, (node) => node[1]);
  const thresholds = Float64Array.from(nodes, (node) => node[2]);
  const firstChildren = Int32Array.from(nodes, (node) => node[3]);
  return (inputs, credits) => {
    let total = 0;
    for (const root of roots) {
      let node = root;
      for (let input = forks[node]!; input !== LEAF; input = forks[node]!) {
        const child = firstChildren[node]! + +(inputs[input]! > thresholds[node]!);
        if (credits) credits[input]! += values[child]! - values[node]!;
        node = child;
      }
      total += values[node]!;
    }
    return total;
  };
}
