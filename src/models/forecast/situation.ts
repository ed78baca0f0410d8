import { ATOMS } from '../../domain/atom.ts';
import { sum } from '../../stats/mean.ts';
import { both, type Cue, CueList, countClass, cueOf } from '../features/cue.ts';
import type { Move } from '../features/move.ts';
import type { Trail } from '../features/trail.ts';
import { followersOf, type Habits, noteHabits } from './habits.ts';

/** Takes in the move that `trail` has just followed, and gives all that the next atom is forecast from. */
export function situationAfter(move: Move, trail: Trail, habits: Habits, agent: Cue): Cue[] {
  noteHabits(habits, move, trail);
  const list = new CueList();
  addRecentSteps(list, move, trail, agent);
  addProgress(list, move, trail, agent);
  addHabits(list, trail, habits);
  for (const observation of move.observations) list.cues.push(both(observation, move.place));
  for (const trait of move.traits) list.cues.push(trait);
  return list.cues;
}

function addRecentSteps(list: CueList, move: Move, trail: Trail, agent: Cue): void {
  const [last, second, third, fourth] = trail.atoms;
  const [action, actionBefore] = trail.actions;
  const pair = both(last, second);
  const result = both(last, Number(move.failed));
  // Always on: the network's bias.
  list.add(0);
  list.add(agent);
  list.add(agent, result);
  list.add(agent, pair);
  list.add(result);
  list.add(second);
  list.add(third);
  list.add(fourth);
  list.add(pair, trail.failureBits & 0b11);
  list.add(pair, third);
  list.add(move.tool, last);
  list.add(action, last);
  list.add(actionBefore, second);
  list.add(action, actionBefore);
}

function addProgress(list: CueList, move: Move, trail: Trail, agent: Cue): void {
  list.add(countClass(trail.steps));
  list.add(agent, countClass(trail.steps));
  list.add(trail.failureBits & 0b1111);
  list.add(move.place, Number(trail.repeated));
  list.add(move.place, cueOf(trail.acquaintance));
  list.add(cueOf(trail.lastCheck), Math.min(trail.unchecked, 4));
  list.add(countClass(trail.edits), cueOf(trail.lastTests));
  list.add(move.place, move.output);
  list.add(move.place, move.thought);
}

/** What this run did in the same context before, and for each atom how often, how lately and how readily. */
function addHabits(list: CueList, trail: Trail, habits: Habits): void {
  for (const cell of habits.waiting) list.add(habits.table[cell]!, habits.table[cell + 1]!);
  const often = list.newKind();
  const lately = list.newKind();
  const readily = list.newKind();
  const followers = followersOf(habits, trail.atoms[0]);
  const followed = sum(followers);
  for (let atom = 0; atom < ATOMS.length; atom++) {
    if (trail.counts[atom] === 0) continue;
    list.addAs(often, atom, countClass(trail.counts[atom]!));
    list.addAs(lately, atom, countClass(trail.steps - trail.lastTaken[atom]!));
    const fifths = Math.round((5 * followers[atom]!) / (followed + 1));
    if (fifths > 0) list.addAs(readily, atom, fifths);
  }
}
