import type { RawEvent } from '../../domain/event.ts';
import { addToGroup } from '../../stats/group.ts';
import { readOtlpJson } from '../otlp/read.ts';
import { has } from './fields.ts';
import type { Finding, Format, Reader } from './format.ts';

/**
 * Reads export requests as the service would. A file is all there will be, so at its end each trace that
 * has named no run is one, and each run is over.
 */
export function openRequests(onFault: (message: string) => void): Required<Reader> {
  const owners = new Map<string, string>();
  const waiting = new Map<string, RawEvent[]>();
  const endings = new Map<string, RawEvent>();

  function release(trace_id: string, run_id: string): RawEvent[] {
    const held = waiting.get(trace_id) ?? [];
    waiting.delete(trace_id);
    owners.set(trace_id, run_id);
    if (held.length > 0) endings.set(run_id, { kind: 'end', run_id });
    const placed = held.map((event): RawEvent => ({ ...event, run_id, trace_id: undefined }));
    return [{ kind: 'link', trace_id, owner: run_id }, ...placed];
  }

  function place(event: RawEvent): RawEvent[] {
    const { trace_id } = event;
    const run_id = event.run_id ?? owners.get(event.trace_id);
    if (event.kind === 'link') {
      if (trace_id === undefined) return [event];
      return run_id === undefined && event.owner !== trace_id ? release(trace_id, event.owner) : [];
    }
    if (run_id === undefined) {
      addToGroup(waiting, trace_id!, event);
      return [];
    }
    const adoptable = 'adoptable' in event ? event.adoptable : undefined;
    endings.set(run_id, { kind: 'end', run_id, adoptable });
    return [{ ...event, run_id, trace_id: undefined }];
  }

  return {
    take(request): Finding[] {
      const { events, rejected } = readOtlpJson(request);
      if (rejected) {
        onFault(`${rejected.count} of the records were refused, the first because ${rejected.message}`);
      }
      for (const event of events) if (event.kind === 'call') event.imported = true;
      return [events.flatMap(place)];
    },
    finish(): Finding[] {
      const unnamed = [...waiting.keys()].map((trace_id) => release(trace_id, trace_id));
      return [...unnamed, [...endings.values()]];
    },
  };
}

const isRequest = (value: unknown): boolean =>
  ['resourceSpans', 'resourceLogs', 'batches'].some((key) => has(value, key) && Array.isArray(value[key]));

export const otlp: Format = {
  name: 'otlp',
  recognises: (value) => isRequest(Array.isArray(value) ? value[0] : value),
  open: (_path, onFault) => openRequests(onFault),
};
