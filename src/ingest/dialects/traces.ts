import type { RawEvent } from '../../domain/event.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { OtlpRecord } from '../otlp/record.ts';
import type { Known } from './dialect.ts';

function parentsOf(records: readonly OtlpRecord[]): Map<OtlpRecord, OtlpRecord | undefined> {
  const spans = records.filter((record) => record.source === 'span');
  const byId = new Map(spans.map((span) => [`${span.trace_id} ${span.span_id}`, span]));
  return new Map(spans.map((span) => [span, byId.get(`${span.trace_id} ${span.parent_id}`)]));
}

/** What one request shows of its traces: how their spans nest, and which runs they belong to. */
export class Traces {
  readonly #records: readonly OtlpRecord[];
  readonly #known: ReadonlyMap<OtlpRecord, Known>;
  readonly #owners = new Map<string, string>();
  #parents?: Map<OtlpRecord, OtlpRecord | undefined>;

  constructor(records: readonly OtlpRecord[], known: ReadonlyMap<OtlpRecord, Known>) {
    this.#records = records;
    this.#known = known;
    for (const { record, role, run_id } of known.values()) {
      // A tool span without a parent is a trace by itself, so nothing else will ask for its run.
      const alone = role === 'tool' && record.parent_id === undefined;
      if (record.source === 'log' || alone || record.trace_id === undefined) continue;
      if (run_id !== undefined && !this.#owners.has(record.trace_id)) {
        this.#owners.set(record.trace_id, run_id);
      }
    }
  }

  /** Nearest first. The walk is bounded, since spans may name each other as parents. */
  ancestors(record: OtlpRecord): Known[] {
    const found: Known[] = [];
    let span = this.#parentOf(record);
    for (let depth = 0; span && depth < LIMITS.nesting; depth++) {
      const known = this.#known.get(span);
      if (known) found.push(known);
      span = this.#parentOf(span);
    }
    return found;
  }

  /** The run of a record that names none: that of the nearest span above it, else that of its trace. */
  runOf(record: OtlpRecord): string | undefined {
    const owner = this.#owners.get(record.trace_id ?? '');
    return owner && (this.ancestors(record).find((known) => known.run_id)?.run_id ?? owner);
  }

  /** A root span ends last. If by then no span has named a run, the agent's trace is the run. */
  links(): RawEvent[] {
    const owners = new Map(this.#owners);
    const unnamed = new Set<string | undefined>();
    for (const { record, run_id } of this.#known.values()) {
      if (run_id === undefined && record.source === 'span') unnamed.add(record.trace_id);
    }
    for (const record of unnamed.size > 0 ? this.#records : []) {
      const { trace_id } = record;
      if (record.source === 'log' || record.parent_id !== undefined || trace_id === undefined) continue;
      if (!unnamed.has(trace_id) || owners.has(trace_id)) continue;
      if (this.#known.get(record)?.role !== 'tool') owners.set(trace_id, trace_id);
    }
    return [...owners].map(([trace_id, owner]) => ({ kind: 'link', trace_id, owner }));
  }

  #parentOf(record: OtlpRecord): OtlpRecord | undefined {
    if (record.parent_id === undefined) return undefined;
    this.#parents ??= parentsOf(this.#records);
    return this.#parents.get(record);
  }
}
