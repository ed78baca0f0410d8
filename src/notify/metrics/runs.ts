import { readStripLetter } from '../../domain/atom.ts';
import { outcomeClass } from '../../domain/filter.ts';
import type { RunSummary } from '../../domain/run.ts';
import { ARMS } from '../../domain/verdict.ts';
import type { Cohort, Cohorts } from './cohorts.ts';
import type { Exposition } from './exposition.ts';
import type { Tally } from './tally.ts';

const OUTCOMES = ['pass', 'fail', 'none'] as const;

/**
 * Figures that mirror the stored runs. An update takes back what the run counted for before, and adds
 * what it counts for now. Both come from the store, so it does not matter which process saw the run last.
 */
export function countRuns(
  exposition: Exposition,
  cohorts: Cohorts,
): (before: RunSummary | undefined, after: RunSummary) => void {
  const tally = (name: string, help: string, ...labels: string[]): Tally =>
    exposition.tally({ name, help, labels: [...cohorts.labels, ...labels], retractable: true });

  const runs = tally('runs', 'Runs stored, from their first step on.');
  const trapped = tally('trap_runs', 'Runs that have been in a trap.');
  const accessed = tally('access_runs', 'Runs that have been in a core.');
  const repaired = tally('repair_runs', 'Runs that have been in a core after a trap.');
  const alerted = tally('alerted_runs', 'Runs on which an alert of the rule stands.', 'rule');
  const endings = tally('endings', 'Ended runs, by how they ended.', 'ending');
  const outcomes = tally('outcomes', 'Runs with an outcome.', 'outcome');
  const recoveries = tally('recovery_runs', 'Runs on which recovery was triggered.', 'arm', 'outcome');
  const scored = tally('reward_runs', 'Ended runs scored under the reward spec.', 'spec');
  const rewards = tally('reward_points', 'The sum of the scores of those runs.', 'spec');
  const tokensIn = tally('input_tokens', 'Tokens sent to language models.');
  const tokensOut = tally('output_tokens', 'Tokens written by language models.');
  const cost = tally('cost_usd', 'What runs cost, in US dollars.');
  const atoms = tally('atoms', 'Steps, by atom.', 'atom');
  const failures = tally('failed_steps', 'Steps that failed.');

  for (const arm of ARMS) {
    for (const outcome of OUTCOMES) recoveries.add(cohorts.overflow, 0, arm, outcome);
  }

  function countRun(run: RunSummary, cohort: Cohort, sign: number): void {
    if (run.step_count === 0) return;
    runs.add(cohort, sign);
    trapped.add(cohort, run.trap ? sign : 0);
    accessed.add(cohort, run.access ? sign : 0);
    repaired.add(cohort, run.repair ? sign : 0);
    tokensIn.add(cohort, sign * (run.tokens_in ?? 0));
    tokensOut.add(cohort, sign * (run.tokens_out ?? 0));
    cost.add(cohort, sign * (run.cost_usd ?? 0));
    const outcome = outcomeClass(run.outcome);
    outcomes.add(cohort, outcome === 'pass' ? sign : 0, 'pass');
    outcomes.add(cohort, outcome === 'fail' ? sign : 0, 'fail');
    if (run.arm) recoveries.add(cohort, sign, run.arm, outcome);
    for (const [rule, count] of Object.entries(run.alert_counts)) {
      if (count > 0) alerted.add(cohort, sign, rule);
    }
    if (run.status === 'ended') countEnd(run, cohort, sign);
  }

  function countEnd(run: RunSummary, cohort: Cohort, sign: number): void {
    endings.add(cohort, sign, run.ending);
    for (const [spec, score] of Object.entries(run.scores ?? {})) {
      scored.add(cohort, sign, spec);
      rewards.add(cohort, sign * score, spec);
    }
  }

  function countStrip(strip: string, cohort: Cohort, sign: number): void {
    for (const letter of strip) {
      const { atom, failed } = readStripLetter(letter);
      atoms.add(cohort, sign, atom);
      failures.add(cohort, failed ? sign : 0);
    }
  }

  return (before, after) => {
    const cohort = cohorts.of(after);
    let counted = 0;
    if (before) {
      const former = cohorts.of(before);
      const onlyGrew = former === cohort && after.strip.slice(0, before.strip.length) === before.strip;
      if (onlyGrew) counted = before.strip.length;
      countRun(before, former, -1);
      countStrip(before.strip.slice(counted), former, -1);
    }
    countRun(after, cohort, 1);
    countStrip(after.strip.slice(counted), cohort, 1);
  };
}
