import { ATOMS } from '../../domain/atom.ts';
import { both, type Cue, cueOf, sizeClass } from '../features/cue.ts';
import type { Move } from '../features/move.ts';
import type { Trail } from '../features/trail.ts';

const CONTEXTS = 3;
const SLOTS = 64;
const MOST = 255;

/** The run's own habits so far, which let the forecast adapt to it. */
export interface Habits {
  /** How often each atom followed each atom, then the last two atoms to follow each hashed context. */
  readonly table: Uint8Array;
  /** The cells of `table` that the next atom will be noted in. Empty before the first step. */
  readonly waiting: number[];
}

export function startHabits(): Habits {
  return { table: new Uint8Array(ATOMS.length ** 2 + 2 * CONTEXTS * SLOTS), waiting: [] };
}

/** Takes in the move that `trail` has just followed, and gives all that the next atom is forecast from. */
export function situationAfter(move: Move, trail: Trail, habits: Habits, agent: Cue): Cue[] {
  noteHabits(habits, move, trail);
  const cues: Cue[] = [];
  let kind = 0;
  const add = (value: number, detail = 0): number => cues.push(both(both(++kind, value), detail));
  const [last, second, third, fourth] = trail.atoms;
  const pair = both(last, second);
  const result = both(last, Number(move.failed));

  add(0);
  add(agent);
  add(agent, result);
  add(agent, pair);
  add(result);
  add(second);
  add(third);
  add(fourth);
  add(pair, trail.failureBits & 3);
  add(pair, third);
  add(move.tool, last);
  add(move.action, last);
  add(trail.actions[1], second);
  add(move.action, trail.actions[1]);
  add(sizeClass(trail.steps));
  add(agent, sizeClass(trail.steps));
  add(trail.failureBits & 15);
  add(last, Number(trail.repeated));
  add(last, cueOf(trail.acquaintance));
  add(cueOf(trail.lastCheck), Math.min(trail.unchecked, 4));
  add(sizeClass(trail.edits), cueOf(trail.lastTests));
  add(last, move.output);
  add(last, move.thought);
  for (const cell of habits.waiting) add(habits.table[cell]!, habits.table[cell + 1]!);

  const followers = habits.table.subarray(last * ATOMS.length, (last + 1) * ATOMS.length);
  let followed = 0;
  for (const count of followers) followed += count;
  for (let atom = 0; atom < ATOMS.length; atom++) {
    const count = trail.counts[atom]!;
    if (count === 0) continue;
    cues.push(both(both(kind + 1, atom), sizeClass(count)));
    cues.push(both(both(kind + 2, atom), sizeClass(trail.steps - trail.lastTaken[atom]!)));
    const fifths = Math.round((5 * followers[atom]!) / (followed + 1));
    if (fifths > 0) cues.push(both(both(kind + 3, atom), fifths));
  }
  for (const observation of move.observations) cues.push(both(observation, last));
  for (const trait of move.traits) cues.push(trait);
  return cues;
}

function noteHabits({ table, waiting }: Habits, move: Move, trail: Trail): void {
  const [last, second, third] = trail.atoms;
  if (trail.steps > 1)
    countTransition(table.subarray(second * ATOMS.length, (second + 1) * ATOMS.length), last);
  for (const cell of waiting) {
    table[cell + 1] = table[cell]!;
    table[cell] = last + 1;
  }
  const pair = both(last, second);
  [both(move.action, Number(move.failed)), pair, both(pair, third)].forEach((context, i) => {
    waiting[i] = ATOMS.length ** 2 + 2 * (i * SLOTS + (context % SLOTS));
  });
}

/** A full count halves its row, which keeps the shares. */
function countTransition(followers: Uint8Array, atom: number): void {
  if (followers[atom] === MOST) followers.set(followers.map((count) => count >> 1));
  followers[atom]!++;
}
