import type { CallReport } from '../domain/event.ts';

/** Nested spans of one call start closer together than this, and a model takes longer to reply. */
const REPLY_MS = 100;

const isTimedSpan = (report: CallReport): boolean =>
  report.source === 'span' && report.time !== undefined && !report.supplement;

/** Other sources may tell of a call just before its span starts. */
function momentOf(report: CallReport): number {
  return isTimedSpan(report) ? report.time! : (report.time ?? report.arrived) + REPLY_MS;
}

/** The reports in groups, one for each time that a span started anew. */
function byStart(reports: readonly CallReport[]): CallReport[][] {
  const groups: CallReport[][] = [[]];
  let start: number | undefined;
  for (const report of reports.toSorted((a, b) => momentOf(a) - momentOf(b))) {
    if (isTimedSpan(report)) {
      if (start !== undefined && report.time! - start >= REPLY_MS) groups.push([]);
      start = report.time;
    }
    groups.at(-1)!.push(report);
  }
  return groups;
}

/** What a group's spans say was called, if they say it in full. */
function askedIn(group: readonly CallReport[]): string[] {
  return group.flatMap((report) => (isTimedSpan(report) && !report.args_cut && report.call.digest) || []);
}

/**
 * Sorts the reports that share an id into calls. They are one call, unless spans that started apart asked
 * for different things: then the provider counts afresh in every reply, and each start is a call.
 */
export function callsUnderOneId(reports: CallReport[]): CallReport[][] {
  if (reports.length === 1) return [reports];
  const groups = byStart(reports);
  const [first, ...later] = groups.map(askedIn).filter((asked) => asked.length > 0);
  const known = new Set(first);
  const reused = later.some((asked) => !asked.some((digest) => known.has(digest)));
  return reused ? groups : [reports];
}
