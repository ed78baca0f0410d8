import type { Report } from './report.ts';

/** Each report with its one-line summary. They load on demand, so that the command starts quickly. */
export const REPORTS = {
  friction: 'Rank the failures that keep costing runs',
  grep: 'Find runs whose steps match a pattern',
  score: 'Score runs against a reward spec',
  landscape: "Show one task's blocks, gates, cores and traps",
  profile: 'Profile agents and benchmarks',
  procedures: 'Learn the procedure vocabulary, and find what separates passing from failing runs',
  compare: 'Compare agents, versions or runs',
  evaluate: 'Backtest every model and rule on held-out tasks',
  experiment: 'Report what recovery advice changed',
} as const;

export type ReportName = keyof typeof REPORTS;

export const REPORT_NAMES = Object.keys(REPORTS) as ReportName[];

export async function loadReport(name: ReportName): Promise<Report> {
  return (await import(`./${name}/report.ts`)).report;
}

export type ReportOptions<_Name extends ReportName> = Record<string, unknown>;
export type ReportResult<_Name extends ReportName> = unknown;
