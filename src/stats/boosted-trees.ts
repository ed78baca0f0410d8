import { type Forest, LEAF, type TreeNode } from './forest.ts';
import { sigmoid } from './logistic.ts';
import { randomIndex, seededRandom } from './random.ts';
import { round } from './round.ts';

export interface Row {
  readonly inputs: Float32Array;
  /** The log odds that the trees add to. */
  readonly offset: number;
  readonly happened: boolean;
}

const TREES = 120;
const DEPTH = 4;
const RATE = 0.1;
const ROWS_PER_TREE = 6000;
const CANDIDATES = 16;
/** A leaf's value is shrunk as if it also held this much evidence of no effect. */
const RIDGE = 15;

/** The slope and curvature of some rows' log loss. */
interface Totals {
  readonly slope: number;
  readonly curvature: number;
}

interface Fork {
  readonly input: number;
  readonly threshold: number;
}

function bestValue({ slope, curvature }: Totals): number {
  return -slope / (curvature + RIDGE);
}

function gainOf(totals: Totals): number {
  return -totals.slope * bestValue(totals);
}

/** Reorders the rows, and gives those up to the threshold and those above it. */
function divide(rows: Int32Array, column: Float32Array, threshold: number): [Int32Array, Int32Array] {
  let below = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    rows[i] = rows[below]!;
    rows[below] = row;
    below += +(column[row]! <= threshold);
  }
  return [rows.subarray(0, below), rows.subarray(below)];
}

/** Holds the rows by column, so that trying a fork reads one small array. */
class Grower {
  readonly nodes: TreeNode[] = [];
  readonly #random = seededRandom();
  readonly #rising: readonly boolean[];
  readonly #columns: Float32Array[];
  readonly #happened: Uint8Array;
  readonly #logOdds: Float64Array;
  readonly #slopes: Float32Array;
  readonly #curvatures: Float32Array;

  constructor(rows: readonly Row[], rising: readonly boolean[]) {
    this.#rising = rising;
    this.#columns = rising.map(() => new Float32Array(rows.length));
    for (const [row, { inputs }] of rows.entries()) {
      for (let input = 0; input < inputs.length; input++) this.#columns[input]![row] = inputs[input]!;
    }
    this.#happened = Uint8Array.from(rows, (row) => Number(row.happened));
    this.#logOdds = Float64Array.from(rows, (row) => row.offset);
    this.#slopes = new Float32Array(rows.length);
    this.#curvatures = new Float32Array(rows.length);
  }

  /** Fits one more tree to a random draw of the rows, and gives its root. */
  addTree(): number {
    const all = new Int32Array(this.#logOdds.length);
    const share = Math.min(0.5, ROWS_PER_TREE / all.length);
    const drawn: number[] = [];
    for (let row = 0; row < all.length; row++) {
      all[row] = row;
      if (this.#random() >= share) continue;
      const chance = sigmoid(this.#logOdds[row]!);
      this.#slopes[row] = chance - this.#happened[row]!;
      this.#curvatures[row] = chance * (1 - chance);
      drawn.push(row);
    }
    const root = this.#reserve(1);
    this.#grow(root, Int32Array.from(drawn), all, 0);
    return root;
  }

  #reserve(count: number): number {
    this.nodes.length += count;
    return this.nodes.length - count;
  }

  #grow(node: number, drawn: Int32Array, all: Int32Array, depth: number): void {
    const totals = this.#totalsAbove(drawn, { input: 0, threshold: -Infinity });
    const value = round(RATE * bestValue(totals), 4);
    const fork = depth < DEPTH && totals.curvature > RIDGE ? this.#bestFork(drawn, totals) : undefined;
    if (fork === undefined) {
      this.nodes[node] = [value, LEAF, 0, 0];
      for (let i = 0; i < all.length; i++) this.#logOdds[all[i]!]! += value;
      return;
    }
    const firstChild = this.#reserve(2);
    this.nodes[node] = [value, fork.input, fork.threshold, firstChild];
    const drawnSides = divide(drawn, this.#columns[fork.input]!, fork.threshold);
    const allSides = divide(all, this.#columns[fork.input]!, fork.threshold);
    for (const side of [0, 1]) this.#grow(firstChild + side, drawnSides[side]!, allSides[side]!, depth + 1);
  }

  #bestFork(drawn: Int32Array, totals: Totals): Fork | undefined {
    let best: Fork | undefined;
    let bestGain = gainOf(totals) + 1e-6;
    for (let candidate = 0; candidate < CANDIDATES; candidate++) {
      const fork = this.#randomFork(drawn);
      const above = this.#totalsAbove(drawn, fork);
      const below = { slope: totals.slope - above.slope, curvature: totals.curvature - above.curvature };
      if (this.#rising[fork.input] && bestValue(above) < bestValue(below)) continue;
      const gain = gainOf(above) + gainOf(below);
      if (gain <= bestGain) continue;
      bestGain = gain;
      best = fork;
    }
    return best;
  }

  /** Just above a value that occurs, so that rounding cannot move that value across. */
  #randomFork(drawn: Int32Array): Fork {
    const input = randomIndex(this.#columns.length, this.#random);
    const row = drawn[randomIndex(drawn.length, this.#random)]!;
    return { input, threshold: round(this.#columns[input]![row]! + 0.001, 3) };
  }

  #totalsAbove(drawn: Int32Array, { input, threshold }: Fork): Totals {
    const column = this.#columns[input]!;
    const slopes = this.#slopes;
    const curvatures = this.#curvatures;
    let slope = 0;
    let curvature = 0;
    for (let i = 0; i < drawn.length; i++) {
      const row = drawn[i]!;
      // A product in place of a branch that the processor could not predict.
      const above = +(column[row]! > threshold);
      slope += above * slopes[row]!;
      curvature += above * curvatures[row]!;
    }
    return { slope, curvature };
  }
}

/**
 * Gradient boosting of log loss. Each fork is the best of a few random ones, which resists noise better
 * than the best of all. A fork on an input marked as `rising` gives the higher odds to its higher side.
 */
export function fitForest(rows: readonly Row[], rising: readonly boolean[]): Forest {
  const grower = new Grower(rows, rising);
  const roots = Array.from({ length: rows.length > 0 ? TREES : 0 }, () => grower.addTree());
  return { roots, nodes: grower.nodes };
}
