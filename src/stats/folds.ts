import { groupBy } from './group.ts';
import { seededRandom, shuffled } from './random.ts';

export interface OfTask {
  readonly run_id: string;
  readonly task_id?: string;
}

export interface Split<T> {
  readonly train: T[];
  readonly test: T[];
}

/** A run that names no task is a task of its own. */
export function taskOf(run: OfTask): string {
  return run.task_id ?? `run:${run.run_id}`;
}

export function groupByTask<T extends OfTask>(runs: readonly T[]): T[][] {
  return [...groupBy(runs, taskOf).values()];
}

/** Each run's fold, from 0. A task's runs share a fold, whatever order the runs come in. */
export function foldsByTask(runs: readonly OfTask[], count: number, seed = 1): number[] {
  const tasks = shuffled([...new Set(runs.map(taskOf))].sort(), seededRandom(seed));
  const foldOf = new Map(tasks.map((task, i) => [task, i % count]));
  return runs.map((run) => foldOf.get(taskOf(run))!);
}

/** Cross-validation in which no task is on both sides. A split with an empty side is left out. */
export function splitsByTask<T extends OfTask>(runs: readonly T[], count: number, seed = 1): Split<T>[] {
  const folds = foldsByTask(runs, count, seed);
  const splits = Array.from({ length: count }, (_, fold) => ({
    train: runs.filter((_run, i) => folds[i] !== fold),
    test: runs.filter((_run, i) => folds[i] === fold),
  }));
  return splits.filter(({ train, test }) => train.length > 0 && test.length > 0);
}
