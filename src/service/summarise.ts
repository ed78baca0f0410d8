import { stripLetter } from '../domain/atom.ts';
import type { RunUpdate } from '../domain/notice.ts';
import { type RunInfo, type RunSummary, UNKNOWN_AGENT } from '../domain/run.ts';
import { raiseUsage } from '../engine/usage.ts';
import type { LiveRun } from './run-cache.ts';

/** The summary under what is now declared of the run, and with what it has now spent. */
export function withDeclared({ summary, book, ledger }: LiveRun): RunSummary {
  const info: RunInfo = book.declared.info;
  const next: RunSummary = {
    ...summary,
    agent: info.agent ?? UNKNOWN_AGENT,
    attributes: info.attributes ?? summary.attributes,
    task_id: info.task_id,
    benchmark: info.benchmark,
    scaffold: info.scaffold,
    model: info.model,
    outcome: info.outcome,
    tokens_in: info.tokens_in,
    tokens_out: info.tokens_out,
    cost_usd: info.cost_usd,
  };
  raiseUsage(next, ledger?.spent ?? summary);
  return next;
}

type Progress = Pick<RunUpdate, 'verdicts' | 'steps' | 'raised' | 'withdrawn'>;

/** Notes verdicts that replace the run's from index `from` on. */
export function noteProgress(summary: RunSummary, from: number, progress: Progress): void {
  const { verdicts, steps, raised, withdrawn } = progress;
  if (from + verdicts.length > summary.step_count) {
    summary.status = 'live';
    summary.updated = Date.now();
  }
  if (from === 0) summary.started = steps[0]?.time ?? summary.started;
  summary.step_count = from + verdicts.length;
  summary.strip =
    summary.strip.slice(0, from) + verdicts.map(({ atom, failed }) => stripLetter(atom, failed)).join('');
  if (raised.length + withdrawn.length === 0) return;
  const counts = new Map(Object.entries(summary.alert_counts));
  for (const { rule } of raised) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  for (const { rule } of withdrawn) counts.set(rule, counts.get(rule)! - 1);
  summary.alert_counts = Object.fromEntries([...counts].filter(([, count]) => count > 0));
}
