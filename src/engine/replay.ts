import type { Alert } from '../domain/alert.ts';
import { identityOf, type Run, type SignedRun, type Standing } from '../domain/run.ts';
import type { Verdict } from '../domain/verdict.ts';
import type { Engine } from './judgement.ts';

export interface Replay {
  readonly verdicts: Verdict[];
  readonly alerts: Alert[];
  readonly standing: Standing;
}

/** Judges a whole run, as the service would. Steps that are signed already are not signed again. */
export function replayRun(engine: Engine, run: Run | SignedRun): Replay {
  const state = engine.start(identityOf(run));
  const judgements = run.steps.map((step) =>
    'step' in step ? engine.judgeSigned(state, step) : engine.judge(state, step),
  );
  return {
    verdicts: judgements.map(({ verdict }) => verdict),
    alerts: judgements.flatMap(({ alerts }) => alerts),
    standing: engine.standing(state),
  };
}
