import type { MeasuredRule } from '../../models/model.ts';
import type { Section } from '../report.ts';
import { fields, intervalCell, table } from '../table.ts';

export function recordsTable(title: string, records: readonly MeasuredRule[]): Section {
  const note =
    records.length === 0
      ? 'Not measured: no held-out run has an outcome.'
      : "Precision is the share of alerted runs that failed. Lift sets it against their agents' usual rate.";
  return table<MeasuredRule>(
    title,
    records,
    {
      ...fields('rule', 'runs', 'fired', 'precision', 'lift'),
      'lift 95%': ({ lift_interval }) => intervalCell(lift_interval),
      ...fields('beats_chance'),
    },
    [note],
  );
}
