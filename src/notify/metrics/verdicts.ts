import { STAGE_OF } from '../../domain/atom.ts';
import type { RunUpdate } from '../../domain/notice.ts';
import { UNKNOWN_AGENT } from '../../domain/run.ts';
import type { Cohort, Cohorts } from './cohorts.ts';
import type { Exposition } from './exposition.ts';
import { NO_COHORT } from './tally.ts';

const RISK_BANDS = ['0-20%', '20-40%', '40-60%', '60-80%', '80-100%'];

/** Figures taken once for each place in a run, from the first verdict given there. A refold adds nothing. */
export function countVerdicts(exposition: Exposition, cohorts: Cohorts): (update: RunUpdate) => void {
  const steps = exposition.tally({ name: 'steps', help: 'Steps scored and stored.' });
  const risks = exposition.tally({
    name: 'risk_steps',
    help: 'Steps, by the chance that their run fails.',
    labels: [...cohorts.labels, 'band'],
  });
  const riskPoints = exposition.tally({
    name: 'risk_points',
    help: 'The sum of the risks of those steps.',
    labels: cohorts.labels,
  });
  const predictions = exposition.tally({
    name: 'predictions',
    help: 'Live predictions, checked against the step that came or the declared agent.',
    labels: [...cohorts.labels, 'target', 'result'],
  });
  steps.add(NO_COHORT, 0);

  function countRisk(cohort: Cohort, risk: number): void {
    const band = Math.min(Math.floor(risk * RISK_BANDS.length), RISK_BANDS.length - 1);
    risks.add(cohort, 1, RISK_BANDS[band]!);
    riskPoints.add(cohort, risk);
  }

  function countPrediction(
    cohort: Cohort,
    target: string,
    predicted: string | undefined,
    truth: string,
  ): void {
    if (predicted === undefined) return;
    const miss = predicted === UNKNOWN_AGENT ? 'unknown' : 'miss';
    predictions.add(cohort, 1, target, predicted === truth ? 'hit' : miss);
  }

  return ({ before, run, verdicts, preceding }) => {
    const counted = before?.step_count ?? 0;
    steps.add(NO_COHORT, run.step_count - counted);
    if (run.step_count <= counted) return;
    const cohort = cohorts.of(run);
    for (const [i, verdict] of verdicts.entries()) {
      if (verdict.index < counted) continue;
      const previous = i === 0 ? preceding : verdicts[i - 1];
      if (verdict.risk !== null) countRisk(cohort, verdict.risk);
      countPrediction(cohort, 'next_action', previous?.next[0]?.atom, verdict.atom);
      countPrediction(cohort, 'next_stage', previous?.next_stage ?? undefined, STAGE_OF[verdict.atom]);
      if (run.agent === UNKNOWN_AGENT) continue;
      countPrediction(cohort, 'fingerprint', verdict.fingerprint[0]?.agent, run.agent);
    }
  };
}
