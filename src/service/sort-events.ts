import type { Event } from '../domain/event.ts';
import { addToGroup } from '../stats/group.ts';
import type { Database } from '../store/schema.ts';
import { readOwners, readWaitingEvents, type TraceChanges } from '../store/traces.ts';

export interface SortedEvents {
  readonly byRun: Map<string, Event[]>;
  /** Runs to delete. `byRun` holds only what came after. */
  readonly erased: string[];
  /** Events for runs that another worker may own. */
  readonly forwarded: Event[];
  readonly traces: TraceChanges;
}

/**
 * Sorts a batch by run. An event that names only its trace goes to that trace's run, or waits for it.
 * `ownsAll` says that no other worker exists.
 */
export async function sortEvents(
  db: Database,
  events: readonly Event[],
  ownsAll: boolean,
): Promise<SortedEvents> {
  const known = await readOwners(db, [...new Set(events.flatMap((event) => event.trace_id ?? []))]);
  const owners = new Map<string, string>();
  for (const event of events) {
    if (event.kind !== 'link' || event.trace_id === undefined || known.has(event.trace_id)) continue;
    known.set(event.trace_id, event.owner);
    owners.set(event.trace_id, event.owner);
  }

  const byRun = new Map<string, Event[]>();
  const waiting = new Map<string, Event[]>();
  const erased: string[] = [];
  const forwarded: Event[] = [];
  for (const event of [...(await readWaitingEvents(db, [...owners.keys()])), ...events]) {
    if (event.kind === 'link') continue;
    const run_id = event.run_id ?? known.get(event.trace_id);
    if (run_id === undefined) addToGroup(waiting, event.trace_id!, event);
    else if (event.kind === 'erase') {
      erased.push(run_id);
      byRun.delete(run_id);
    } else if (ownsAll || run_id === (event.run_id ?? event.trace_id)) addToGroup(byRun, run_id, event);
    else forwarded.push({ ...event, run_id, trace_id: undefined });
  }
  return { byRun, erased, forwarded, traces: { owners, waiting } };
}
