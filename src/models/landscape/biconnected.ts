import type { Join } from './neighbours.ts';

/** Any two steps of each side hold a join together, so the other edges change no component. */
const ANCHORS = 2;

/** Each step's neighbours, with the edges of a join thinned from quadratic to linear. */
function adjacency(stepCount: number, joins: readonly Join[]): number[][] {
  const neighbours = Array.from({ length: stepCount }, (): number[] => []);
  for (const [left, right] of joins) {
    for (let i = 0; i < left.length; i++) {
      const from = left === right ? i + 1 : 0;
      const to = i < ANCHORS ? right.length : Math.min(ANCHORS, right.length);
      for (let j = from; j < to; j++) {
        neighbours[left[i]!]!.push(right[j]!);
        neighbours[right[j]!]!.push(left[i]!);
      }
    }
  }
  return neighbours;
}

/**
 * The biconnected components, lone edges included, by Hopcroft and Tarjan's depth-first search. It keeps
 * its own stack, since a path may be as long as the task has steps.
 */
export function biconnectedComponents(stepCount: number, joins: readonly Join[]): number[][] {
  const unexplored = adjacency(stepCount, joins);
  const entered = new Int32Array(stepCount);
  const lowest = new Int32Array(stepCount);
  const path: number[] = [];
  const open: number[] = [];
  const components: number[][] = [];
  let clock = 0;

  const enter = (step: number): void => {
    clock++;
    entered[step] = clock;
    lowest[step] = clock;
    path.push(step);
    open.push(step);
  };
  const leave = (step: number): void => {
    path.pop();
    const parent = path.at(-1);
    if (parent === undefined) return;
    lowest[parent] = Math.min(lowest[parent]!, lowest[step]!);
    if (lowest[step]! < entered[parent]!) return;
    components.push([parent, ...open.splice(open.lastIndexOf(step))].sort((a, b) => a - b));
  };

  for (let root = 0; root < stepCount; root++) {
    if (entered[root] === 0) enter(root);
    while (path.length > 0) {
      const step = path[path.length - 1]!;
      const next = unexplored[step]!.pop();
      if (next === undefined) leave(step);
      else if (entered[next] === 0) enter(next);
      else lowest[step] = Math.min(lowest[step]!, entered[next]!);
    }
  }
  return components;
}
