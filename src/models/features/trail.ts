import { ATOMS } from '../../domain/atom.ts';
import type { Cue } from './cue.ts';
import type { Move } from './move.ts';

const REMEMBERED = 12;
export const NO_ATOM = ATOMS.length;

/** What the predictors remember of a run so far. Fitting and serving both build it with `follow`. */
export interface Trail {
  steps: number;
  /** The last four atoms, newest first. */
  atoms: number[];
  /** The last two actions, newest first. */
  actions: Cue[];
  /** By atom: how often it was taken, and the step count when it last was. */
  counts: number[];
  lastTaken: number[];
  failures: number;
  /** One bit for each recent step, the lowest for the newest: it failed. */
  failureBits: number;
  repeats: number;
  /** The latest call was a recent one again. */
  repeated: boolean;
  calls: Cue[];
  /** The files most recently changed, and how many files have joined that list. */
  changed: Cue[];
  filesChanged: number;
  named: Cue[];
  filesNamed: number;
  /** What the latest step's files were to the run. */
  acquaintance: 'none' | 'new' | 'named' | 'changed';
  /** Changes since the last check. */
  unchecked: number;
  lastCheck: 'none' | 'passed' | 'failed';
}

export function startTrail(): Trail {
  return {
    steps: 0,
    atoms: [NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM],
    actions: [0, 0],
    counts: ATOMS.map(() => 0),
    lastTaken: ATOMS.map(() => 0),
    failures: 0,
    failureBits: 0,
    repeats: 0,
    repeated: false,
    calls: [],
    changed: [],
    filesChanged: 0,
    named: [],
    filesNamed: 0,
    acquaintance: 'none',
    unchecked: 0,
    lastCheck: 'none',
  };
}

export function follow(trail: Trail, move: Move): void {
  trail.steps++;
  shiftIn(trail.atoms, move.atom);
  shiftIn(trail.actions, move.action);
  trail.counts[move.atom]!++;
  trail.lastTaken[move.atom] = trail.steps;
  trail.failures += Number(move.failed);
  trail.failureBits = ((trail.failureBits << 1) | Number(move.failed)) & 0xff;
  trail.repeated = move.call !== null && !remember(trail.calls, move.call);
  trail.repeats += Number(trail.repeated);
  followFiles(trail, move);
  if (move.stage === 'change') trail.unchecked++;
  if (move.stage === 'verify') {
    trail.unchecked = 0;
    trail.lastCheck = move.failed ? 'failed' : 'passed';
  }
}

function followFiles(trail: Trail, { files, stage }: Move): void {
  trail.acquaintance = acquaintanceWith(files, trail);
  for (const file of files) {
    if (remember(trail.named, file)) trail.filesNamed++;
    if (stage === 'change' && remember(trail.changed, file)) trail.filesChanged++;
  }
}

function acquaintanceWith(files: readonly Cue[], trail: Trail): Trail['acquaintance'] {
  if (files.length === 0) return 'none';
  if (files.some((file) => trail.changed.includes(file))) return 'changed';
  return files.some((file) => trail.named.includes(file)) ? 'named' : 'new';
}

function shiftIn(list: number[], newest: number): void {
  for (let i = list.length - 1; i > 0; i--) list[i] = list[i - 1]!;
  list[0] = newest;
}

/** True if the cue is new to the list, which then forgets its oldest. */
function remember(list: Cue[], cue: Cue): boolean {
  if (list.includes(cue)) return false;
  if (list.length < REMEMBERED) list.push(cue);
  shiftIn(list, cue);
  return true;
}
