import { type OfTask, type Split, taskOf } from './folds.ts';
import { groupBy } from './group.ts';
import { seededRandom, shuffled } from './random.ts';
import { byRunId } from './sample-runs.ts';

/**
 * Cross-validation for tasks seen before: each task's runs are dealt out over the folds, so a tested run's
 * task is always in training. The only run of a task is never tested. Input order does not matter.
 */
export function splitsWithinTask<T extends OfTask>(runs: readonly T[], count: number, seed = 1): Split<T>[] {
  const dealt = shuffled(runs.toSorted(byRunId), seededRandom(seed));
  const repeated = [...groupBy(dealt, taskOf).values()].filter((own) => own.length > 1);
  const foldOf = new Map(repeated.flat().map((run, i) => [run, i % count]));
  const splits = Array.from({ length: count }, (_, fold) => ({
    train: runs.filter((run) => foldOf.get(run) !== fold),
    test: runs.filter((run) => foldOf.get(run) === fold),
  }));
  return splits.filter(({ test }) => test.length > 0);
}
