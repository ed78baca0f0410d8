import { type RawBuilder, sql } from 'kysely';

/**
 * A text column to group by, hidden from the planner. To spare a sort, SQLite would walk the column's
 * index and fetch the rows one by one, which takes two or three times as long as reading the table through.
 */
export function scanned(column: 'agent' | 'task_id'): RawBuilder<string> {
  return sql<string>`${sql.ref(`runs.${column}`)} || ''`;
}
