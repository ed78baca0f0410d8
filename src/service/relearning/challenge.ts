import { type Scorecard, scoreModel } from '../../analysis/evaluate/scorecard.ts';
import type { Judging } from '../../config/judging.ts';
import type { SignedRun } from '../../domain/run.ts';
import { learn, usableRuns } from '../../learn/learn.ts';
import { decodeModel, encodeModel, type LearnedModel, type ModelFile } from '../../learn/model-file.ts';
import { cueOf } from '../../models/features/cue.ts';
import { isLabelled } from '../../models/landscape/landscape.ts';
import { sample, seededRandom } from '../../stats/random.ts';

export const LEAST_HELD_OUT = 10;
const MOST_HELD_OUT = 300;
const HELD_OUT_SHARE = 0.2;
/** Fewer outcomes than these teach no risk, and test none. */
const LEAST_OUTCOMES = { learned: 30, held_out: 5 };

/** Each measure's sign of improvement, and the loss that is put down to chance. */
const MEASURES = {
  next_atom: { sign: 1, noise: 0.01 },
  fingerprint: { sign: 1, noise: 0.01 },
  risk_brier: { sign: -1, noise: 0.005 },
} as const;

export interface Measure {
  readonly measure: keyof typeof MEASURES;
  readonly runs: number;
  readonly current: number | null;
  readonly candidate: number | null;
  readonly worse: boolean;
}

export interface Challenge {
  readonly id: string;
  readonly bytes: Uint8Array;
  readonly learned_runs: number;
  readonly held_out_runs: number;
  readonly measures: readonly Measure[];
  /** It has the current model's risk and landscapes, since its own were unproven or worse. */
  readonly borrows_risk: boolean;
}

/** Some of the runs that the current model never saw, with and without outcomes. */
function holdOut(runs: readonly SignedRun[], current: ModelFile): SignedRun[] {
  const seen = new Set(current.run_digests);
  const random = seededRandom();
  return [runs.filter(isLabelled), runs.filter((run) => !isLabelled(run))].flatMap((kind) => {
    const unseen = kind.filter((run) => !seen.has(cueOf(run.run_id)));
    // Half of what is new is left to learn from.
    const spare = Math.max(LEAST_HELD_OUT, unseen.length / 2);
    return sample(unseen, Math.ceil(Math.min(MOST_HELD_OUT, HELD_OUT_SHARE * kind.length, spare)), random);
  });
}

function withRiskOf(current: ModelFile, learned: ModelFile): ModelFile {
  const { risk, landscapes, backtest, seen_backtest, starter, starter_risk } = current;
  return { ...learned, risk, landscapes, backtest, seen_backtest, starter_risk: starter || starter_risk };
}

function compare(current: Scorecard, candidate: Scorecard, heldOut: readonly SignedRun[]): Measure[] {
  return (Object.keys(MEASURES) as Measure['measure'][]).map((measure) => {
    const { sign, noise } = MEASURES[measure];
    const [before, after] = [current[measure].value, candidate[measure].value];
    return {
      measure,
      runs: (measure === 'risk_brier' ? heldOut.filter(isLabelled) : heldOut).length,
      current: before,
      candidate: after,
      worse: before !== null && (after === null || sign * (before - after) > noise),
    };
  });
}

/**
 * Learns a model from the runs, and holds it against the current one on some that neither has learned
 * from. Nothing, if there are too few of those.
 */
export function challenge(
  current: LearnedModel,
  offered: readonly SignedRun[],
  judging: Judging,
): Challenge | undefined {
  const runs = usableRuns(offered);
  const heldOut = holdOut(runs, current.file);
  if (heldOut.length < LEAST_HELD_OUT) return undefined;
  const held = new Set(heldOut);
  const taught = runs.filter((run) => !held.has(run));
  const learned = learn(taught, { judging });
  const standing = scoreModel(current, heldOut, judging);

  function tryFile(file: ModelFile, borrows_risk: boolean): Challenge {
    const bytes = encodeModel(file);
    const model = decodeModel(bytes, 'the relearned model');
    const measures = compare(standing, scoreModel(model, heldOut, judging), heldOut);
    return {
      id: model.id,
      bytes,
      learned_runs: taught.length,
      held_out_runs: heldOut.length,
      measures,
      borrows_risk,
    };
  }

  const canProveRisk =
    learned.learned_from.labelled >= LEAST_OUTCOMES.learned &&
    heldOut.filter(isLabelled).length >= LEAST_OUTCOMES.held_out;
  const whole = canProveRisk ? tryFile(learned, false) : undefined;
  if (whole && !whole.measures.some(({ measure, worse }) => worse && measure === 'risk_brier')) return whole;
  return tryFile(withRiskOf(current.file, learned), true);
}
