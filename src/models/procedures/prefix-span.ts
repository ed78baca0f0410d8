import { ATOM_INDEX, ATOMS, type Atom } from '../../domain/atom.ts';

/** Atoms that runs take in this order, with any steps between. */
export interface SequentialPattern {
  readonly atoms: readonly Atom[];
  /** The runs that hold it, ascending. Their number is its support. */
  readonly runs: readonly number[];
}

/** With where its earliest occurrence ends in each of those runs: the projected database. */
interface Projection extends SequentialPattern {
  readonly ends: readonly number[];
}

const LEAST_SUPPORT = 2;

function extensions(prefix: Projection, sequences: readonly Uint8Array[]): Projection[] {
  const longer = ATOMS.map((atom) => ({
    atoms: [...prefix.atoms, atom],
    runs: [] as number[],
    ends: [] as number[],
  }));
  for (const [i, run] of prefix.runs.entries()) {
    const sequence = sequences[run]!;
    let met = 0;
    for (let at = prefix.ends[i]!; at < sequence.length; at++) {
      const atom = sequence[at]!;
      if (met & (1 << atom)) continue;
      met |= 1 << atom;
      longer[atom]!.runs.push(run);
      longer[atom]!.ends.push(at + 1);
    }
  }
  return longer.filter(({ runs }) => runs.length >= LEAST_SUPPORT);
}

/**
 * ProcGrep's algorithm 2, asked for the `count` best-supported patterns in place of a minimum support.
 * A longer pattern never has more support, so growing the best one first finds exactly those.
 */
export function prefixSpan(runs: readonly (readonly Atom[])[], count: number): SequentialPattern[] {
  const sequences = runs.map((atoms) => Uint8Array.from(atoms, (atom) => ATOM_INDEX[atom]));
  const found: SequentialPattern[] = [];
  let frontier = extensions({ atoms: [], runs: [...runs.keys()], ends: runs.map(() => 0) }, sequences);
  while (found.length < count && frontier.length > 0) {
    const [best, ...rest] = frontier.sort((a, b) => b.runs.length - a.runs.length);
    found.push({ atoms: best!.atoms, runs: best!.runs });
    frontier = [...rest.slice(0, count - found.length), ...extensions(best!, sequences)];
  }
  return found;
}
