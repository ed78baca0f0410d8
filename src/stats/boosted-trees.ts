import { sigmoid } from './logistic.ts';
import { type Random, randomIndex, seededRandom } from './random.ts';
import { round } from './round.ts';

/** A fork sends inputs above its threshold to the second of two nodes in a row. A leaf has no input. */
export type TreeNode = readonly [value: number, input: number, threshold: number, firstChild: number];

/** Trees whose leaves add up to a shift in log odds. */
export interface Forest {
  readonly roots: readonly number[];
  readonly nodes: readonly TreeNode[];
}

export interface Row {
  readonly inputs: Float32Array;
  /** The log odds that the trees add to. */
  readonly offset: number;
  readonly happened: boolean;
}

export const LEAF = -1;
const TREES = 120;
const DEPTH = 4;
const RATE = 0.1;
const ROWS_PER_TREE = 6000;
const CANDIDATES = 20;
/** A leaf's value is shrunk as if it also held this much evidence of no effect. */
const RIDGE = 30;

/** Adds each fork's part in the total to `credits`, by input, if that is given. */
export function shiftOf({ roots, nodes }: Forest, inputs: Float32Array, credits?: Float64Array): number {
  let total = 0;
  for (const root of roots) {
    let node = nodes[root]!;
    while (node[1] !== LEAF) {
      const child = nodes[node[3] + Number(inputs[node[1]]! > node[2])]!;
      if (credits) credits[node[1]]! += child[0] - node[0];
      node = child;
    }
    total += node[0];
  }
  return total;
}

/** Rows drawn for one tree, with the slope and curvature of their log loss. */
interface Draw {
  readonly inputs: Float32Array;
  readonly slope: number;
  readonly curvature: number;
}

interface Totals {
  readonly slope: number;
  readonly curvature: number;
}

/**
 * Gradient boosting of log loss. Each fork is the best of a few random ones, which resists noise better
 * than the best of all. A fork on an input marked as `rising` never lowers the odds as the input grows.
 */
export function fitForest(rows: readonly Row[], rising: readonly boolean[]): Forest {
  const random = seededRandom();
  const logOdds = Float64Array.from(rows, (row) => row.offset);
  const share = Math.min(0.5, ROWS_PER_TREE / rows.length);
  const roots: number[] = [];
  const nodes: TreeNode[] = [];

  function grow(at: number, draws: readonly Draw[], depth: number): void {
    const totals = totalsOf(draws, 0, -Infinity);
    const value = round(RATE * bestValue(totals), 4);
    const fork = depth < DEPTH ? bestFork(draws, totals, rising, random) : undefined;
    if (fork === undefined) {
      nodes[at] = [value, LEAF, 0, 0];
      return;
    }
    const { input, threshold } = fork;
    const firstChild = nodes.length;
    nodes[at] = [value, input, threshold, firstChild];
    nodes.push(nodes[at], nodes[at]);
    grow(
      firstChild,
      draws.filter(({ inputs }) => inputs[input]! <= threshold),
      depth + 1,
    );
    grow(
      firstChild + 1,
      draws.filter(({ inputs }) => inputs[input]! > threshold),
      depth + 1,
    );
  }

  for (let tree = 0; tree < TREES; tree++) {
    const draws: Draw[] = [];
    for (let i = 0; i < rows.length; i++) if (random() < share) draws.push(drawOf(rows[i]!, logOdds[i]!));
    const newest = { roots: [nodes.push([0, LEAF, 0, 0]) - 1], nodes };
    grow(newest.roots[0]!, draws, 0);
    roots.push(...newest.roots);
    for (let i = 0; i < rows.length; i++) logOdds[i]! += shiftOf(newest, rows[i]!.inputs);
  }
  return { roots, nodes };
}

function drawOf({ inputs, happened }: Row, logOdds: number): Draw {
  const chance = sigmoid(logOdds);
  return { inputs, slope: chance - Number(happened), curvature: chance * (1 - chance) };
}

/** Of the draws whose input is above the threshold. */
function totalsOf(draws: readonly Draw[], input: number, threshold: number): Totals {
  let slope = 0;
  let curvature = 0;
  for (const draw of draws) {
    const above = Number(draw.inputs[input]! > threshold);
    slope += above * draw.slope;
    curvature += above * draw.curvature;
  }
  return { slope, curvature };
}

function bestValue({ slope, curvature }: Totals): number {
  return -slope / (curvature + RIDGE);
}

function gainOf(totals: Totals): number {
  return -totals.slope * bestValue(totals);
}

function bestFork(
  draws: readonly Draw[],
  all: Totals,
  rising: readonly boolean[],
  random: Random,
): { input: number; threshold: number } | undefined {
  if (all.curvature < RIDGE / 2) return undefined;
  let best: { input: number; threshold: number } | undefined;
  let bestGain = gainOf(all) + 1e-6;
  for (let candidate = 0; candidate < CANDIDATES; candidate++) {
    const input = randomIndex(rising.length, random);
    // Just above a value that occurs, so that rounding cannot move that value across.
    const threshold = round(draws[randomIndex(draws.length, random)]!.inputs[input]! + 0.001, 3);
    const above = totalsOf(draws, input, threshold);
    const below = { slope: all.slope - above.slope, curvature: all.curvature - above.curvature };
    if (rising[input] && bestValue(above) < bestValue(below)) continue;
    const gain = gainOf(above) + gainOf(below);
    if (gain <= bestGain) continue;
    bestGain = gain;
    best = { input, threshold };
  }
  return best;
}
