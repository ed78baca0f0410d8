import type { Event } from '../domain/event.ts';
import { chunks, selectByChunks } from './chunks.ts';
import type { Database } from './schema.ts';

export interface TraceChanges {
  /** Traces whose run has become known. The events that waited for them are dropped from the queue. */
  readonly owners: ReadonlyMap<string, string>;
  readonly waiting: ReadonlyMap<string, readonly Event[]>;
}

export async function readOwners(db: Database, traces: readonly string[]): Promise<Map<string, string>> {
  const rows = await selectByChunks(traces, (chunk) =>
    db.selectFrom('trace_owners').selectAll().where('trace_id', 'in', chunk),
  );
  return new Map(rows.map((row) => [row.trace_id, row.run_id]));
}

export async function readWaitingEvents(db: Database, traces: readonly string[]): Promise<Event[]> {
  const rows = await selectByChunks(traces, (chunk) =>
    db.selectFrom('waiting_events').select('events').where('trace_id', 'in', chunk).orderBy('since'),
  );
  return rows.flatMap((row) => JSON.parse(row.events));
}

export async function tracesWaitingSince(db: Database, time: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom('waiting_events')
    .select('trace_id')
    .distinct()
    .where('since', '<', time)
    .limit(limit)
    .execute();
  return rows.map((row) => row.trace_id);
}

export async function writeTraces(db: Database, { owners, waiting }: TraceChanges): Promise<void> {
  for (const chunk of chunks([...owners])) {
    const rows = chunk.map(([trace_id, run_id]) => ({ trace_id, run_id }));
    await db.insertInto('trace_owners').values(rows).execute();
    const traces = rows.map((row) => row.trace_id);
    await db.deleteFrom('waiting_events').where('trace_id', 'in', traces).execute();
  }
  const since = Date.now();
  for (const chunk of chunks([...waiting])) {
    const rows = chunk.map(([trace_id, events]) => ({ trace_id, since, events: JSON.stringify(events) }));
    await db.insertInto('waiting_events').values(rows).execute();
  }
}
