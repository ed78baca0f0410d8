import type { RuleRecord } from '../domain/alert.ts';
import type { RunIdentity } from '../domain/run.ts';
import type { SignedStep } from '../domain/step.ts';
import type { Scores } from '../domain/verdict.ts';
import { round } from '../stats/round.ts';
import { type Cue, cueOf } from './features/cue.ts';
import { moveOf } from './features/move.ts';
import { follow, startTrail, type Trail } from './features/trail.ts';
import { createFingerprinter, type Evidence, type FingerprintData } from './fingerprint/fingerprint.ts';
import { mannerOf } from './fingerprint/manner.ts';
import { createForecaster, type Forecast, type ForecastData } from './forecast/forecast.ts';
import { type Habits, situationAfter, startHabits } from './forecast/situation.ts';
import type { LandscapeData } from './landscape/fit.ts';
import { createMatcher } from './landscape/matcher.ts';
import type { Model } from './model.ts';
import { type HistoryData, openHistory, type Prior } from './risk/history.ts';
import { assess } from './risk/risk.ts';

/** The models that score a step, as plain data. One that the runs could not teach is null. */
export interface Fitted {
  readonly landscapes: LandscapeData;
  readonly fingerprint: FingerprintData | null;
  readonly forecast: ForecastData | null;
  readonly risk: HistoryData | null;
}

export interface Label {
  readonly id: string;
  readonly starter: boolean;
  readonly records: ReadonlyMap<string, RuleRecord>;
}

interface Scoring {
  readonly task_id: string | undefined;
  readonly agent: Cue;
  readonly trail: Trail;
  readonly habits: Habits;
  readonly evidence: Evidence | null;
  readonly prior: Prior | null;
}

const NO_FORECAST: Forecast = { next: [], next_stage: null };
const NO_RISK = { risk: null, risk_reasons: [] };

export function modelOf(fitted: Fitted, { id, starter, records }: Label): Model {
  const matcher = createMatcher(fitted.landscapes);
  const fingerprinter = fitted.fingerprint && createFingerprinter(fitted.fingerprint);
  const forecaster = fitted.forecast && createForecaster(fitted.forecast);
  const priorOf = fitted.risk && openHistory(fitted.risk);

  function start(run: RunIdentity): Scoring {
    return {
      task_id: run.task_id,
      agent: cueOf(run.agent),
      trail: startTrail(),
      habits: startHabits(),
      evidence: fingerprinter?.start() ?? null,
      prior: priorOf?.(run) ?? null,
    };
  }

  function score({ task_id, agent, trail, habits, evidence, prior }: Scoring, step: SignedStep): Scores {
    const placement = matcher.match(step.keys, task_id);
    const move = moveOf(step);
    follow(trail, move);
    fingerprinter?.take(evidence!, mannerOf(move, trail));
    const { risk, risk_reasons } = prior ? assess(prior) : NO_RISK;
    const { next, next_stage } = forecaster?.(situationAfter(move, trail, habits, agent)) ?? NO_FORECAST;
    return {
      region: placement.region,
      trap_similarity: round(placement.trap_similarity, 3),
      core_similarity: round(placement.core_similarity, 3),
      risk,
      risk_reasons,
      next,
      next_stage,
      fingerprint: fingerprinter?.identify(evidence!) ?? [],
    };
  }

  const model: Model<Scoring> = {
    id,
    starter,
    start,
    score,
    recordOf: (rule) => records.get(rule) ?? null,
    highRiskLevel: () => null,
  };
  return model;
}
