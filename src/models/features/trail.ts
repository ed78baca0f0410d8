import { ATOMS } from '../../domain/atom.ts';
import type { CheckResult } from '../../domain/facts.ts';
import { clamp } from '../../stats/clamp.ts';
import type { Cue } from './cue.ts';
import type { Move } from './move.ts';

const REMEMBERED = 12;
const NO_ATOM = ATOMS.length;

/** What the predictors remember of a run so far. Fitting and serving both build it with `follow`. */
export interface Trail {
  steps: number;
  /** The places of the last four atoms, the last two actions and the last two thought sizes. Newest first. */
  readonly atoms: [number, number, number, number];
  readonly actions: [Cue, Cue];
  readonly thoughts: [number, number];
  /** By atom: how often it was taken, and the step count when it last was. */
  readonly counts: number[];
  readonly lastTaken: number[];
  /** Rough amounts of text thought and of output received. */
  deliberation: number;
  intake: number;

  failures: number;
  /** One bit for each of the last eight steps, the lowest for the newest: it failed. */
  failureBits: number;
  failedEdits: number;
  /** The latest call was a recent one again, and how many have been. */
  repeated: boolean;
  repeats: number;
  readonly calls: Cue[];

  /** The files most recently named, created and edited. Edits count only source files that it found there. */
  readonly named: Cue[];
  readonly created: Cue[];
  readonly edited: Cue[];
  filesNamed: number;
  rereads: number;
  /** What the latest step's files were to the run. */
  acquaintance: 'none' | 'new' | 'named' | 'changed';

  edits: number;
  stepsBeforeEdit: number;
  editVolume: number;
  largestEdit: number;
  /** Edits made after an earlier one was checked. */
  reworks: number;
  /** Edits since the last check. */
  unchecked: number;
  failedChecks: number;
  lastCheck: CheckResult | 'none';
  lastTests: CheckResult | 'none';
}

export function startTrail(): Trail {
  return {
    steps: 0,
    atoms: [NO_ATOM, NO_ATOM, NO_ATOM, NO_ATOM],
    actions: [0, 0],
    thoughts: [-1, -1],
    counts: ATOMS.map(() => 0),
    lastTaken: ATOMS.map(() => 0),
    deliberation: 0,
    intake: 0,
    failures: 0,
    failureBits: 0,
    failedEdits: 0,
    repeated: false,
    repeats: 0,
    calls: [],
    named: [],
    created: [],
    edited: [],
    filesNamed: 0,
    rereads: 0,
    acquaintance: 'none',
    edits: 0,
    stepsBeforeEdit: 0,
    editVolume: 0,
    largestEdit: 0,
    reworks: 0,
    unchecked: 0,
    failedChecks: 0,
    lastCheck: 'none',
    lastTests: 'none',
  };
}

export function follow(trail: Trail, move: Move): void {
  trail.steps++;
  shiftIn(trail.atoms, move.place);
  shiftIn(trail.actions, move.action);
  shiftIn(trail.thoughts, move.thought);
  trail.counts[move.place]!++;
  trail.lastTaken[move.place] = trail.steps;
  trail.deliberation += amountOf(move.thought);
  trail.intake += amountOf(move.output);
  followFailures(trail, move);
  followFiles(trail, move);
  followEdits(trail, move);
  followChecks(trail, move);
}

/** Doubles with each size class, while lengths quadruple: one huge text should not outweigh the rest. */
function amountOf(sizeClass: number): number {
  return 2 ** clamp(sizeClass, 0, 9) - 1;
}

function followFailures(trail: Trail, { atom, failed, call }: Move): void {
  trail.failures += Number(failed);
  trail.failureBits = ((trail.failureBits << 1) | Number(failed)) & 0xff;
  trail.failedEdits += Number(failed && atom === 'edit');
  trail.repeated = call !== null && !remember(trail.calls, call);
  trail.repeats += Number(trail.repeated);
}

function followFiles(trail: Trail, { atom, files }: Move): void {
  trail.acquaintance = acquaintanceWith(files, trail);
  trail.rereads += Number(atom === 'read_file' && trail.acquaintance === 'named');
  for (const file of files) {
    if (remember(trail.named, file)) trail.filesNamed++;
    if (atom === 'create_file') remember(trail.created, file);
  }
}

function acquaintanceWith(files: readonly Cue[], { edited, created, named }: Trail): Trail['acquaintance'] {
  if (files.length === 0) return 'none';
  if (files.some((file) => edited.includes(file) || created.includes(file))) return 'changed';
  return files.some((file) => named.includes(file)) ? 'named' : 'new';
}

function followEdits(trail: Trail, { atom, files, sources, argument }: Move): void {
  if (trail.edits === 0) trail.stepsBeforeEdit = trail.steps;
  if (atom !== 'edit') return;
  const found = sources.filter((file) => !trail.created.includes(file));
  if (found.length === 0 && files.length > 0) return;
  for (const file of found) remember(trail.edited, file);
  trail.reworks += Number(trail.edits > trail.unchecked);
  trail.edits++;
  trail.unchecked++;
  trail.editVolume += amountOf(argument);
  trail.largestEdit = Math.max(trail.largestEdit, argument);
}

function followChecks(trail: Trail, { check, tests }: Move): void {
  if (check === undefined) return;
  trail.unchecked = 0;
  trail.failedChecks += Number(check !== 'passed');
  trail.lastCheck = check;
  trail.lastTests = tests ?? trail.lastTests;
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
