import type { RunFilter } from '../domain/filter.ts';
import type { Run, RunSummary } from '../domain/run.ts';
import { reconcile } from '../engine/reconcile.ts';
import { findRuns, readTaskTexts } from './runs.ts';
import type { Database } from './schema.ts';
import { readEntries } from './segments.ts';

/** Steps read by one query, so that memory stays bounded however large the store is. */
const PAGE_STEPS = 10_000;

/** A run's declared fields and its arm, without the rest of what the engine adds. */
export function headOf(summary: RunSummary): Omit<Run, 'steps'> {
  const { run_id, task_id, benchmark, agent, scaffold, model, outcome, attributes, started } = summary;
  const { tokens_in, tokens_out, cost_usd, arm = null } = summary;
  return {
    run_id,
    task_id,
    benchmark,
    agent,
    scaffold,
    model,
    outcome,
    attributes,
    started,
    tokens_in,
    tokens_out,
    cost_usd,
    arm,
  };
}

export async function withSteps(
  db: Database,
  summaries: readonly RunSummary[],
  withText: boolean,
): Promise<Run[]> {
  const ids = summaries.map(({ run_id }) => run_id);
  const entries = await readEntries(db, ids, withText);
  const taskTexts = withText ? await readTaskTexts(db, ids) : undefined;
  return summaries.map((summary) => ({
    ...headOf(summary),
    task_text: taskTexts?.get(summary.run_id),
    steps: reconcile(entries.get(summary.run_id)!).steps,
  }));
}

export interface RunQuery {
  readonly filter: RunFilter;
  readonly text: boolean;
  /** Only the newest runs. */
  readonly limit?: number;
}

export async function* wholeRuns(
  db: Database,
  summaries: readonly RunSummary[],
  withText: boolean,
): AsyncGenerator<Run> {
  let page: RunSummary[] = [];
  let steps = 0;
  for (const summary of summaries) {
    page.push(summary);
    steps += summary.step_count;
    if (steps < PAGE_STEPS) continue;
    yield* await withSteps(db, page, withText);
    page = [];
    steps = 0;
  }
  yield* await withSteps(db, page, withText);
}

/** The runs that fit, whole, oldest first. */
export async function* storedRuns(db: Database, query: RunQuery): AsyncGenerator<Run> {
  yield* wholeRuns(db, await findRuns(db, query.filter, query.limit), query.text);
}
