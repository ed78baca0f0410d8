import { ATOM_INDEX, type Atom } from '../../domain/atom.ts';
import type { CheckResult } from '../../domain/facts.ts';
import type { SignedStep } from '../../domain/step.ts';
import { both, type Cue, cueOf } from './cue.ts';

/** Files that an agent writes to try its work out, as against the work itself. */
const SCAFFOLDING = /test|repro|debug/i;

/** One step as the predictors see it, without any of its words. */
export interface Move {
  readonly atom: Atom;
  /** The atom's place in `ATOMS`. */
  readonly place: number;
  readonly failed: boolean;
  readonly check: CheckResult | undefined;
  /** What a test summary in the output says. */
  readonly tests: CheckResult | undefined;
  readonly tool: Cue;
  /** The tool together with its command family. */
  readonly action: Cue;
  /** Equal for calls that ask the same thing. Null when the arguments are unknown. */
  readonly call: Cue | null;
  readonly traits: readonly Cue[];
  readonly observations: readonly Cue[];
  readonly files: readonly Cue[];
  /** The files, less tests and reproductions. */
  readonly sources: readonly Cue[];
  /** Size classes, 0 for none, of the thought before the call, its largest argument and its output. */
  readonly thought: number;
  readonly argument: number;
  readonly output: number;
}

export function moveOf({ step, atom, failed, check, keys }: SignedStep): Move {
  const channel = (name: string): string[] => keys.filter((key) => key.startsWith(name));
  const { traits = [], digest } = step.call;
  const tool = cueOf(step.tool);
  const paths = channel('FILE_PATH:');
  return {
    atom,
    place: ATOM_INDEX[atom],
    failed,
    check,
    tests: step.result?.tests,
    tool,
    action: channel('CMD:').map(cueOf).reduce(both, tool),
    call: digest === undefined ? null : cueOf(digest),
    traits: traits.map(cueOf),
    observations: channel('OBS:').map(cueOf),
    files: paths.map(cueOf),
    sources: paths.filter((path) => !SCAFFOLDING.test(path)).map(cueOf),
    thought: largestSize(traits, 'thought:'),
    argument: largestSize(traits, 'arg:'),
    output: step.result?.size ?? 0,
  };
}

/** A trait that has a size class ends in it, as `thought:4` and `arg:command:3` do. */
function largestSize(traits: readonly string[], kind: string): number {
  let largest = 0;
  for (const trait of traits) {
    if (!trait.startsWith(kind) || trait.at(-2) !== ':') continue;
    largest = Math.max(largest, Number(trait.at(-1)) || 0);
  }
  return largest;
}
