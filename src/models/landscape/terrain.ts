import { biconnectedComponents } from './biconnected.ts';
import { groupFamilies } from './families.ts';
import { countEdges, mutualNeighbours } from './neighbours.ts';
import type { Keys } from './similarity.ts';

const NEIGHBOURS = 6;
const SMALLEST_BLOCK = 3;

/** The shape of one task, which owes nothing to outcomes. Steps are numbered through the runs in order. */
export interface Terrain {
  /** By step. */
  readonly steps: readonly Keys[];
  /** By step. */
  readonly runOf: readonly number[];
  readonly edges: number;
  /** Each block's steps, largest block first. */
  readonly blocks: readonly (readonly number[])[];
  /** The steps whose removal would split the graph. */
  readonly gates: readonly number[];
  /** By step: the blocks that hold it. The first is its primary block. */
  readonly blocksOf: readonly (readonly number[])[];
  /** By block: the runs that have a step in it. */
  readonly visitors: readonly (readonly number[])[];
  /** By run: the primary block of each step, or null for a step in no block. */
  readonly paths: readonly (readonly (number | null)[])[];
}

/** Two components share at most one step, so their first two steps settle the order of their lists. */
function largestFirst(a: readonly number[], b: readonly number[]): number {
  return b.length - a.length || a[0]! - b[0]! || a[1]! - b[1]!;
}

function holdersOf(stepCount: number, components: readonly (readonly number[])[]): number[][] {
  const holders = Array.from({ length: stepCount }, (): number[] => []);
  for (const [id, component] of components.entries()) {
    for (const step of component) holders[step]!.push(id);
  }
  return holders;
}

/** `runs` holds each run's key sets. */
export function buildTerrain(runs: readonly (readonly Keys[])[], neighbours = NEIGHBOURS): Terrain {
  const steps: Keys[] = [];
  const runOf: number[] = [];
  for (const [run, keySets] of runs.entries()) {
    for (const keys of keySets) {
      steps.push(keys);
      runOf.push(run);
    }
  }
  const joins = mutualNeighbours(groupFamilies(steps), neighbours);
  const components = biconnectedComponents(steps.length, joins).sort(largestFirst);
  const blocks = components.filter((component) => component.length >= SMALLEST_BLOCK);
  const componentsOf = holdersOf(steps.length, components);
  const blocksOf = componentsOf.map((ids) => ids.filter((id) => id < blocks.length));
  const paths = runs.map((): (number | null)[] => []);
  for (const [step, run] of runOf.entries()) paths[run]!.push(blocksOf[step]![0] ?? null);
  return {
    steps,
    runOf,
    edges: countEdges(joins),
    blocks,
    gates: [...steps.keys()].filter((step) => componentsOf[step]!.length > 1),
    blocksOf,
    visitors: blocks.map((block) => [...new Set(block.map((step) => runOf[step]!))]),
    paths,
  };
}
