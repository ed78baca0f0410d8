import type { Step } from '../domain/step.ts';
import { type Recent, startRecent } from './recent.ts';
import type { AppliedRule } from './rulebook.ts';

/** Past this many subagents in one run, the one that has been silent longest is forgotten. */
const MOST_LANES = 128;

/** The current turn of one agent or subagent. */
export interface Lane {
  readonly name: string | undefined;
  readonly turn: string | undefined;
  readonly recent: Recent;
  /** The state of each of the run's rules, from the first step that it saw. */
  readonly watches: unknown[];
}

function startTurn({ lane, turn }: Step, rules: readonly AppliedRule[]): Lane {
  return { name: lane, turn, recent: startRecent(), watches: rules.map(() => undefined) };
}

/** The lane and turn that a step belongs to. `lanes` is kept in order of use, the latest last. */
export function enterLane(lanes: Lane[], step: Step, rules: readonly AppliedRule[]): Lane {
  const at = lanes.findLastIndex(({ name }) => name === step.lane);
  const known = lanes[at];
  const lane = known && (step.turn ?? known.turn) === known.turn ? known : startTurn(step, rules);
  if (known) {
    lanes.copyWithin(at, at + 1);
    lanes[lanes.length - 1] = lane;
  } else if (lanes.push(lane) > MOST_LANES) {
    lanes.splice(lanes[0]!.name === undefined ? 1 : 0, 1);
  }
  return lane;
}
