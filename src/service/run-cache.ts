import { LRUCache } from 'lru-cache';
import { AT_START, type RunSummary, UNKNOWN_AGENT } from '../domain/run.ts';
import { noDeclarations } from '../engine/declarations.ts';
import type { Fold } from '../engine/fold.ts';
import { Ledger } from '../engine/ledger.ts';
import { readRuns, type StoredRun } from '../store/runs.ts';
import type { Database } from '../store/schema.ts';

/** A run that came back from the store has no ledger or fold until a step needs them. */
export interface LiveRun extends StoredRun {
  /** The store holds it. */
  stored: boolean;
  ledger?: Ledger;
  fold?: Fold;
}

/** What a run of ordinary length weighs. Longer ones take several places in the cache. */
const ORDINARY_BYTES = 8000;

export function newRun(run_id: string): LiveRun {
  const now = Date.now();
  const summary: RunSummary = {
    run_id,
    agent: UNKNOWN_AGENT,
    // Every field is there from the start, so that all summaries share one shape and copy quickly.
    task_id: undefined,
    benchmark: undefined,
    scaffold: undefined,
    model: undefined,
    outcome: undefined,
    attributes: {},
    status: 'ended',
    started: now,
    updated: now,
    step_count: 0,
    alert_counts: {},
    strip: '',
    model_id: '',
    ...AT_START,
  };
  const book = { declared: noDeclarations(), judging_id: '', segments: 0 };
  return { summary, book, stored: false, ledger: new Ledger() };
}

/** Holds live runs as of the last commit. A run that it has let go comes back from the store. */
export class RunCache {
  readonly #db: Database;
  readonly #runs: LRUCache<string, LiveRun>;

  constructor(db: Database, capacity: number) {
    this.#db = db;
    this.#runs = new LRUCache({
      max: capacity,
      maxSize: capacity * ORDINARY_BYTES,
      sizeCalculation: ({ ledger, fold }) => 1000 + (ledger?.weight ?? 0) + (fold?.weight ?? 0),
    });
  }

  get size(): number {
    return this.#runs.size;
  }

  async open(ids: readonly string[]): Promise<LiveRun[]> {
    const cached = ids.map((id) => this.#runs.get(id));
    const missing = ids.filter((_, i) => !cached[i]);
    const stored = new Map((await readRuns(this.#db, missing)).map((run) => [run.summary.run_id, run]));
    return ids.map(
      (id, i) => cached[i] ?? (stored.has(id) ? { ...stored.get(id)!, stored: true } : newRun(id)),
    );
  }

  keep(run: LiveRun): void {
    const { run_id, status } = run.summary;
    // The cache weighs an entry only when it is a new object.
    if (status === 'live') this.#runs.set(run_id, { ...run });
    else this.#runs.delete(run_id);
  }

  forget(ids: Iterable<string>): void {
    for (const id of ids) this.#runs.delete(id);
  }

  clear(): void {
    this.#runs.clear();
  }
}
