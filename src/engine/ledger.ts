import { hash } from 'node:crypto';
import type { Entry } from '../domain/event.ts';
import type { Step, Usage } from '../domain/step.ts';
import { contentOf } from './join-reports.ts';
import { type Edge, edgeOf, extendEdge } from './ledger-edge.ts';
import { reconcile, spentBy } from './reconcile.ts';

/** How a batch of entries changed a run's steps. */
export interface Revision {
  /** The entries that were not resends. */
  readonly entries: readonly Entry[];
  /** The index of the first step that is new or changed. */
  readonly from: number;
  /** The run's steps from there on. */
  readonly steps: readonly Step[];
}

interface History {
  readonly entries: Entry[];
  /** A digest of each entry. */
  readonly contents: Set<string>;
  steps: Step[];
}

const digestOf = (entry: Entry): string => hash('sha1', contentOf(entry), 'base64');

/** Both come from the same entries, so equal facts are the same objects. */
const sameStep = (a: Step, b: Step): boolean =>
  (Object.keys(a) as (keyof Step)[]).every((field) => a[field] === b[field]);

/** Adds the entries that are no resends, and returns them. */
function record(history: History, given: readonly Entry[]): Entry[] {
  return given.filter((entry) => {
    const known = history.contents.size;
    const fresh = history.contents.add(digestOf(entry)).size > known;
    if (fresh) history.entries.push(entry);
    return fresh;
  });
}

/**
 * Keeps a run reconciled as entries arrive. While they come in order and once each, it remembers only
 * the run's edge. The first late or repeated entry needs the history, which it then keeps.
 */
export class Ledger {
  #edge: Edge;
  #history: History | undefined;

  constructor(edge: Edge = edgeOf([], reconcile([]))) {
    this.#edge = edge;
  }

  /** Plain data from which a new ledger carries on. One that holds the history has none. */
  get edge(): Edge | undefined {
    return this.#history ? undefined : this.#edge;
  }

  /** All steps, once the history has been recalled. */
  get steps(): readonly Step[] | undefined {
    return this.#history?.steps;
  }

  /** Roughly how many bytes it holds. */
  get weight(): number {
    return 30 * this.#edge.ids.size + 1200 * (this.#history?.entries.length ?? 0);
  }

  get spent(): Usage {
    return spentBy(this.#edge);
  }

  recall(entries: Entry[]): void {
    this.#history = { entries, contents: new Set(entries.map(digestOf)), steps: [] };
    this.#settle(this.#history);
  }

  /** Takes the entries in. Returns nothing, and changes nothing, if it needs `recall` first. */
  take(given: readonly Entry[]): Revision | undefined {
    const history = this.#history;
    const entries = history ? record(history, given) : given;
    const from = this.#edge.count;
    const steps = extendEdge(this.#edge, entries);
    if (!steps) return history && this.#revise(history, entries);
    for (const step of steps) history?.steps.push(step);
    return { entries, from, steps };
  }

  #revise(history: History, entries: readonly Entry[]): Revision {
    const before = history.steps;
    this.#settle(history);
    const changed = before.findIndex((step, at) => !history.steps[at] || !sameStep(step, history.steps[at]));
    const from = changed < 0 ? before.length : changed;
    return { entries, from, steps: history.steps.slice(from) };
  }

  #settle(history: History): void {
    const reconciled = reconcile(history.entries);
    history.steps = reconciled.steps;
    this.#edge = edgeOf(history.entries, reconciled);
  }
}
