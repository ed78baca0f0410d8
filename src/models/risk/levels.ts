import { groupBy } from '../../stats/group.ts';
import { mean } from '../../stats/mean.ts';
import { upperBound } from '../../stats/upper-bound.ts';
import type { Case } from './cases.ts';
import { hasFailed } from './history.ts';
import { type Gauge, riskOf } from './risk.ts';

export const FALSE_ALARMS = 0.05;

/**
 * Each agent's level for `high_risk`. `peakOf` gives the highest log odds that a run reaches when held out.
 * An agent with too few passing runs takes the rise above their own records that passing runs of all
 * agents stay under. With too few of those as well, there is no level.
 */
export function alarmLevels(cases: readonly Case[], peakOf: (run: Case) => number): Gauge['levels'] {
  const agents = [...groupBy(cases, (run) => run.agent)].map(([agent, own]) => ({
    agent,
    record: mean(own.map(({ prior }) => prior.overall + prior.agent)),
    peaks: own.filter((run) => !hasFailed(run)).map(peakOf),
  }));
  const rises = agents.flatMap(({ record, peaks }) => peaks.map((peak) => peak - record));
  const usualRise = upperBound(rises, FALSE_ALARMS);
  if (usualRise === null) return [];
  return agents.map(({ agent, record, peaks }) => [
    agent,
    riskOf(upperBound(peaks, FALSE_ALARMS) ?? record + usualRise),
  ]);
}
