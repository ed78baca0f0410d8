import { ATOM_INDEX, ATOMS, type Atom } from '../../domain/atom.ts';

export const DEFAULT_VOCABULARY_SIZE = 192;
const LEAST_COUNT = 2;

/** A procedure's number. The atoms come first, in the order of `ATOMS`, and then one for each merge. */
export type Token = number;
export type Merge = readonly [left: Token, right: Token];

/** Plain JSON, for the model file. Its size is the atoms seen plus the merges. */
export interface Vocabulary {
  readonly atoms: readonly Atom[];
  readonly merges: readonly Merge[];
}

/** Stands between two runs, so that no pair spans them. */
const BREAK = -1;
/** Sorts after every letter, which settles ties between pairs as ProcGrep does. */
const NAME_SEPARATOR = '\u2581';

/** All runs in one typed array: a merge is then a single pass, done in place. */
function streamOf(runs: readonly (readonly Atom[])[]): Int32Array {
  const stream = new Int32Array(runs.reduce((length, atoms) => length + atoms.length + 1, 0));
  let at = 0;
  for (const atoms of runs) {
    for (const atom of atoms) stream[at++] = ATOM_INDEX[atom];
    stream[at++] = BREAK;
  }
  return stream;
}

function applyMerge(stream: Int32Array, [left, right]: Merge, merged: Token): Int32Array {
  let length = 0;
  for (let at = 0; at < stream.length; at++) {
    const found = stream[at] === left && stream[at + 1] === right;
    stream[length++] = found ? merged : stream[at]!;
    if (found) at++;
  }
  return stream.subarray(0, length);
}

/** Overlaps count, and of equally frequent pairs the first by name wins. */
function commonestPair(stream: Int32Array, names: readonly string[]): Merge | undefined {
  const counts = new Int32Array(names.length ** 2);
  const precedes = (left: Token, right: Token, other: Merge): boolean =>
    left === other[0] ? names[right]! < names[other[1]]! : names[left]! < names[other[0]]!;
  let best: Merge | undefined;
  let most = LEAST_COUNT - 1;
  for (let at = 1; at < stream.length; at++) {
    const left = stream[at - 1]!;
    const right = stream[at]!;
    if (left === BREAK || right === BREAK) continue;
    const count = ++counts[left * names.length + right]!;
    if (count > most || (count === most && best && precedes(left, right, best))) {
      best = [left, right];
      most = count;
    }
  }
  return best;
}

/** ProcGrep's algorithm 1, byte-pair encoding over atoms. It stops early when no pair occurs twice. */
export function learnVocabulary(
  runs: readonly (readonly Atom[])[],
  size = DEFAULT_VOCABULARY_SIZE,
): Vocabulary {
  let stream = streamOf(runs);
  const atoms = ATOMS.filter((atom) => stream.includes(ATOM_INDEX[atom]));
  const names: string[] = [...ATOMS];
  const merges: Merge[] = [];
  while (atoms.length + merges.length < size) {
    const merge = commonestPair(stream, names);
    if (!merge) break;
    stream = applyMerge(stream, merge, names.length);
    names.push(names[merge[0]] + NAME_SEPARATOR + names[merge[1]]);
    merges.push(merge);
  }
  return { atoms, merges };
}

/** Each run as procedures. Many runs in one call cost far less than one call for each. */
export function tokenise(vocabulary: Vocabulary, runs: readonly (readonly Atom[])[]): Token[][] {
  let stream = streamOf(runs);
  for (const [i, merge] of vocabulary.merges.entries()) stream = applyMerge(stream, merge, ATOMS.length + i);
  const tokenised = runs.map((): Token[] => []);
  let run = 0;
  for (const token of stream) {
    if (token === BREAK) run++;
    else tokenised[run]!.push(token);
  }
  return tokenised;
}

export function sizeOf(vocabulary: Vocabulary): number {
  return vocabulary.atoms.length + vocabulary.merges.length;
}

/** One more than the highest token. */
export function tokenLimit(vocabulary: Vocabulary): number {
  return ATOMS.length + vocabulary.merges.length;
}

/** The vocabulary that learning would have stopped at with a smaller size. */
export function truncated({ atoms, merges }: Vocabulary, size: number): Vocabulary {
  return { atoms, merges: merges.slice(0, Math.max(0, size - atoms.length)) };
}

/** By token: the atoms that it stands for. */
export function spellTokens(vocabulary: Vocabulary): Atom[][] {
  const spelled = ATOMS.map((atom): Atom[] => [atom]);
  for (const [left, right] of vocabulary.merges) spelled.push([...spelled[left]!, ...spelled[right]!]);
  return spelled;
}
