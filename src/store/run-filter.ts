import type { ExpressionBuilder, ExpressionWrapper, SqlBool } from 'kysely';
import { type RunFilter, wantedAttributes } from '../domain/filter.ts';
import { PASS_MARK } from '../domain/run.ts';
import type { Tables } from './schema.ts';

type Condition = ExpressionWrapper<Tables, 'runs', SqlBool>;

/** The filter as a condition on `runs`. A run that has no steps yet never fits. */
export function fitting(filter: RunFilter): (eb: ExpressionBuilder<Tables, 'runs'>) => Condition {
  return (eb) => {
    const conditions = [
      eb('runs.step_count', '>', 0),
      filter.agent && eb('runs.agent', 'in', filter.agent),
      filter.model && eb('runs.model', 'in', filter.model),
      filter.task && eb('runs.task_id', 'in', filter.task),
      filter.benchmark && eb('runs.benchmark', 'in', filter.benchmark),
      filter.ending && eb('runs.ending', '=', filter.ending),
      filter.outcome === 'none' && eb('runs.outcome', 'is', null),
      filter.outcome === 'pass' && eb('runs.outcome', '>=', PASS_MARK),
      filter.outcome === 'fail' && eb('runs.outcome', '<', PASS_MARK),
      filter.since !== undefined && eb('runs.started', '>=', filter.since),
      filter.until !== undefined && eb('runs.started', '<', filter.until),
      ...[...wantedAttributes(filter)].map(([name, values]) => {
        const holders = eb.selectFrom('run_attributes').select('run_attributes.run_id');
        return eb('runs.run_id', 'in', holders.where('name', '=', name).where('value', 'in', values));
      }),
    ];
    return eb.and(conditions.filter((condition) => typeof condition === 'object'));
  };
}
