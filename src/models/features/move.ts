import { ATOM_INDEX, STAGE_OF, type Stage } from '../../domain/atom.ts';
import type { SignedStep } from '../../domain/step.ts';
import { both, type Cue, cueOf } from './cue.ts';

/** One step as the predictors see it: numbers only. */
export interface Move {
  /** The atom's place in `ATOMS`. */
  readonly atom: number;
  readonly stage: Stage;
  readonly failed: boolean;
  readonly tool: Cue;
  /** The tool together with its command family. */
  readonly action: Cue;
  /** Equal for calls that ask the same thing. Null when the arguments are unknown. */
  readonly call: Cue | null;
  readonly traits: readonly Cue[];
  readonly observations: readonly Cue[];
  readonly files: readonly Cue[];
}

export function moveOf({ step, atom, failed, keys }: SignedStep): Move {
  const channel = (name: string): Cue[] => keys.filter((key) => key.startsWith(name)).map(cueOf);
  const tool = cueOf(step.tool);
  return {
    atom: ATOM_INDEX[atom],
    stage: STAGE_OF[atom],
    failed,
    tool,
    action: channel('CMD:').reduce(both, tool),
    call: step.call.digest === undefined ? null : cueOf(step.call.digest),
    traits: step.call.traits?.map(cueOf) ?? [],
    observations: channel('OBS:'),
    files: channel('FILE_PATH:'),
  };
}
