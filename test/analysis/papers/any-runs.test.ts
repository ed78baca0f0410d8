import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadReport } from '../../../src/analysis/catalogue.ts';
import { CAREFUL, HASTY, notesOf, resultOf, rivals, runOf, times } from './runs.ts';

const name = fc.constantFrom('__proto__', 'constructor', 'unknown', '1');
const maybe = (value) => fc.option(value, { nil: undefined });
const words = fc.array(fc.constantFrom('edit:a.py', 'edit:__proto__', 'run_test', 'think', 'other'));
const info = fc.record({
  agent: name,
  task_id: maybe(name),
  benchmark: maybe(name),
  outcome: maybe(fc.constantFrom(0, 0.3, 1)),
  cost_usd: maybe(fc.constantFrom(0, 2)),
});
const anyRuns = fc.array(
  fc.tuple(words, info).map(([steps, declared]) => runOf(steps.join(' '), declared)),
  { maxLength: 60, size: 'max' },
);

describe.each(['landscape', 'profile', 'procedures', 'compare'])('%s', (reportName) => {
  test('says so when there are no runs, or only one', async () => {
    const report = await loadReport(reportName);
    expect(notesOf(report, resultOf(report, []))).toContain('Too few runs');
    expect(notesOf(report, resultOf(report, [runOf('edit')]))).toContain('Too few runs');
  });

  test('has tables for unlabelled runs of tasks that never repeat', async () => {
    const report = await loadReport(reportName);
    const runs = times(24, (i) => runOf(i % 2 ? CAREFUL : HASTY, { agent: `agent ${i % 2}` }));
    const tables = report.sections(resultOf(report, runs)).filter(({ rows }) => rows?.length > 0);
    expect(tables.length).toBeGreaterThanOrEqual(2);
  });

  test('gives the same result in whatever order the runs come', async () => {
    const report = await loadReport(reportName);
    const runs = rivals(4);
    expect(resultOf(report, runs.toReversed())).toEqual(resultOf(report, runs));
  });

  test('gives plain JSON and whole tables for any runs', async () => {
    const report = await loadReport(reportName);
    const property = fc.property(anyRuns, (runs) => {
      const result = resultOf(report, runs);
      expect(JSON.parse(JSON.stringify(result))).toEqual(result);
      for (const { columns, rows = [], notes = [] } of report.sections(result)) {
        expect(rows.filter((row) => row.length !== columns.length || row.includes(undefined))).toEqual([]);
        expect([...notes, ...rows].join()).not.toMatch(/NaN|undefined|Infinity|null/);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
