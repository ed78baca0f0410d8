import type { SignedRun } from '../../domain/run.ts';
import { both, type Cue, cueOf } from '../features/cue.ts';
import { type Move, moveOf } from '../features/move.ts';
import { follow, startTrail, type Trail } from '../features/trail.ts';

const OPENING_STEPS = 3;
const OPENING = cueOf('opening');
const SEQUENCE = cueOf('sequence');

/** How the move that `trail` has just followed was made. Nothing here is declared by the agent. */
export function mannerOf(move: Move, trail: Trail): Cue[] {
  const [last, second, third] = trail.atoms as [number, number, number];
  const pair = both(both(SEQUENCE, last), second);
  const cues = [
    move.tool,
    both(move.action, last),
    pair,
    both(pair, third),
    both(move.action, trail.actions[1]!),
  ];
  for (const trait of move.traits) cues.push(trait, both(move.action, trait));
  if (trail.steps <= OPENING_STEPS) cues.push(both(both(OPENING, trail.steps), move.action));
  return cues;
}

/** The manner of each of a run's first steps. */
export function mannersOf(run: SignedRun, steps: number): Cue[][] {
  const trail = startTrail();
  return run.steps.slice(0, steps).map((step) => {
    const move = moveOf(step);
    follow(trail, move);
    return mannerOf(move, trail);
  });
}
