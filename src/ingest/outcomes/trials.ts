import type { Label } from '../../domain/label.ts';
import type { RunIdentity } from '../../domain/run.ts';

/**
 * The runs behind a Harbor trial, when none carries its name as the attribute `trial`: the one whose id
 * ends in that name, or else the task's only run, if the job tried the task only once.
 */
export function runsOfTrial<R extends RunIdentity>(
  label: Label,
  runsOfTask: readonly R[],
  job: readonly Label[],
): R[] {
  const named = runsOfTask.filter(({ run_id }) => `/${run_id}`.endsWith(`/${label.attributes?.trial}`));
  if (named.length > 0) return named;
  const unnamed = runsOfTask.filter(({ attributes }) => attributes.trial === undefined);
  const triedOnce =
    unnamed.length === 1 && job.every((other) => other === label || other.task_id !== label.task_id);
  return triedOnce ? unnamed : [];
}
