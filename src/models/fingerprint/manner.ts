import type { SignedRun } from '../../domain/run.ts';
import { both, type Cue } from '../features/cue.ts';
import { type Move, moveOf } from '../features/move.ts';
import { follow, startTrail, type Trail } from '../features/trail.ts';

const OPENING_STEPS = 3;

/** How the move that `trail` has just followed was made. Nothing here is declared by the agent. */
export function mannerOf(move: Move, trail: Trail): Cue[] {
  const cues: Cue[] = [];
  let kind = 0;
  const add = (value: number, detail = 0): number => cues.push(both(both(++kind, value), detail));
  const [last, second, third] = trail.atoms;
  const [action, actionBefore] = trail.actions;
  const opening = Math.min(trail.steps, OPENING_STEPS + 1);

  add(move.tool);
  add(action, last);
  add(last, second);
  add(both(last, second), third);
  add(action, actionBefore);
  add(opening, trail.steps <= OPENING_STEPS ? action : 0);
  // Models that share their tools still differ in when they stop to think, and for how long.
  add(move.thought);
  add(move.thought, trail.thoughts[1]);
  add(move.thought, Number(action === actionBefore));
  add(move.thought, opening);
  add(move.thought, last);
  for (const trait of move.traits) cues.push(trait, both(action, trait));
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
