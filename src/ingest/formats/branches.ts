/** A node of a search tree, in the lane of its branch. */
export interface Visit<N> {
  readonly node: N;
  readonly parent?: N;
  readonly lane?: string;
}

/**
 * A search tree in pre-order. The path of first children is the main lane, and each alternative starts
 * another, so that every action is one step and a retry does not look like a loop.
 */
export function* visitBranches<N>(root: N, childrenOf: (node: N) => readonly N[]): Generator<Visit<N>> {
  const waiting: (Visit<N> & { forks?: boolean })[] = [{ node: root }];
  let branches = 1;
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { node, parent } = next;
    const lane = next.forks ? `branch ${++branches}` : next.lane;
    yield { node, parent, lane };
    const children = childrenOf(node).map((child, at) => ({
      node: child,
      parent: node,
      lane,
      forks: at > 0,
    }));
    for (const child of children.reverse()) waiting.push(child);
  }
}
