import { clamp } from '../../stats/clamp.ts';
import { round } from '../../stats/round.ts';
import type { Block, Spot } from './result.ts';

/** Each block has a cell of this size to itself, with room for a label under its circle. */
const CELL = { width: 150, height: 76 };
const RADIUS = { least: 7, most: 21 };
/** How far above the middle of its cell a circle sits. */
const LIFT = 12;
/** Cells for each block in a column. The slack lets height mean something. */
const SLACK = 1.4;

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** By block. */
  readonly spots: readonly Spot[];
}

/** The nearest distinct rows to those wanted, which must be in ascending order. */
function spreadOver(wanted: readonly number[], rows: number): number[] {
  let previous = -1;
  return wanted.map((row, i) => {
    const lastFree = rows - (wanted.length - i);
    previous = clamp(row, previous + 1, lastFree);
    return previous;
  });
}

/**
 * Lays blocks on a grid: in columns by how early they come in runs, and in rows by the rank of their
 * field, or of their size where there is none. Most blocks share no gate, so forces would only scatter them.
 */
export function layOut(blocks: readonly Block[]): Layout {
  const perColumn = Math.max(1, Math.round(Math.sqrt(blocks.length)));
  const columns = Math.max(1, Math.ceil(blocks.length / perColumn));
  const rows = Math.ceil(perColumn * SLACK);
  const bestFirst = blocks.toSorted((a, b) => (b.field ?? 0) - (a.field ?? 0));
  const rankOf = new Map(bestFirst.map((block, rank) => [block, rank]));
  const earliestFirst = blocks.toSorted((a, b) => a.progress - b.progress);
  const spots = new Array<Spot>(blocks.length);
  for (let column = 0; column < columns; column++) {
    const members = earliestFirst.slice(column * perColumn, (column + 1) * perColumn);
    members.sort((a, b) => rankOf.get(a)! - rankOf.get(b)!);
    const wanted = members.map((block) => Math.floor((rankOf.get(block)! * rows) / blocks.length));
    for (const [i, row] of spreadOver(wanted, rows).entries()) {
      const { id, steps } = members[i]!;
      const r = Math.max(RADIUS.least, RADIUS.most * Math.sqrt(steps / blocks[0]!.steps));
      spots[id] = { x: (column + 0.5) * CELL.width, y: (row + 0.5) * CELL.height - LIFT, r: round(r, 1) };
    }
  }
  return { width: columns * CELL.width, height: rows * CELL.height, spots };
}
