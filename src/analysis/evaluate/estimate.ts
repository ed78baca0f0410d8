import { type Trial, trialsByTask } from '../../learn/trial.ts';
import { bootstrapInterval, type Interval } from '../../stats/bootstrap.ts';
import { sum } from '../../stats/mean.ts';
import { figure } from '../../stats/round.ts';
import type { Cell } from '../report.ts';
import { intervalCell, roundInterval } from '../table.ts';

/** A figure with its 95% interval from resampling tasks. Each is null where there was too little to measure. */
export interface Estimate {
  readonly value: number | null;
  readonly interval: Interval | null;
}

/** `byTask` holds whatever stands for each task. */
export function estimate<T>(
  byTask: readonly T[],
  statistic: (tasks: readonly T[]) => number,
  resamples = 1000,
): Estimate {
  return {
    value: figure(statistic(byTask)),
    interval: roundInterval(bootstrapInterval(byTask, statistic, { resamples })),
  };
}

/** One total over another. By default the second counts runs, which makes it a mean or a share. */
export function ratio(
  trials: readonly Trial[],
  part: (trial: Trial) => number | boolean,
  whole: (trial: Trial) => number = () => 1,
): Estimate {
  const byTask = trialsByTask(trials).map((own) => ({
    part: sum(own.map((trial) => Number(part(trial)))),
    whole: sum(own.map(whole)),
  }));
  return estimate(
    byTask,
    (tasks) => sum(tasks.map((task) => task.part)) / sum(tasks.map((task) => task.whole)),
  );
}

/** Two columns: the figure under `name`, and then its interval. */
export function estimateColumns<T>(
  name: string,
  of: (item: T) => Estimate,
): Record<string, (item: T) => Cell> {
  return { [name]: (item) => of(item).value, [`${name} 95%`]: (item) => intervalCell(of(item).interval) };
}
