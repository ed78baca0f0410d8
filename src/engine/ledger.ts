import { hash } from 'node:crypto';
import type { Entry } from '../domain/event.ts';
import type { Step, Usage } from '../domain/step.ts';
import { contentOf } from './join-reports.ts';
import {
  comparePlaces,
  type Place,
  type Precedent,
  type Reconciled,
  reconcile,
  spentBy,
} from './reconcile.ts';
import { addUsage } from './usage.ts';

/** How a batch of entries changed a run's steps. */
export interface Revision {
  /** The entries that were not resends. */
  readonly entries: readonly Entry[];
  /** The index of the first step that is new or changed. */
  readonly from: number;
  /** The run's steps from there on. */
  readonly steps: readonly Step[];
}

/** What it takes to tell that entries come in order, and to carry on with them. */
export interface Edge extends Pick<Reconciled, 'charged' | 'declared'> {
  count: number;
  last?: Place;
  /** The latest time of any step. */
  latest: number;
  precedent?: Precedent;
  reporter?: string;
  pending: Reconciled['pending'];
  /** A hash of each entry's id. */
  readonly ids: Set<number>;
}

interface History {
  readonly entries: Entry[];
  /** A digest of each entry. */
  readonly contents: Set<string>;
  steps: Step[];
}

/** FNV-1a, cut to a size that V8 keeps unboxed. A collision only costs a needless look at the history. */
function hashOf(id: string): number {
  let mixed = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) mixed = Math.imul(mixed ^ id.charCodeAt(i), 0x01000193);
  return mixed >>> 2;
}

const digestOf = (entry: Entry): string => hash('sha1', contentOf(entry), 'base64');

const standsAlone = (entry: Entry): boolean =>
  entry.kind !== 'call' || (entry.id !== undefined && !entry.supplement);

/** Both come from the same entries, so equal facts are the same objects. */
const sameStep = (a: Step, b: Step): boolean =>
  (Object.keys(a) as (keyof Step)[]).every((field) => a[field] === b[field]);

/**
 * Keeps a run reconciled as entries arrive. While they come in order and once each, it remembers only
 * the run's edge and a hash of each id. The first late or repeated entry needs the history, which it
 * then keeps.
 */
export class Ledger {
  readonly #edge: Edge;
  #history: History | undefined;

  constructor(
    edge: Edge = { count: 0, latest: -Infinity, pending: [], charged: {}, declared: {}, ids: new Set() },
  ) {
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
    this.#edge.ids.clear();
    this.#settle(this.#history);
  }

  /** Takes the entries in. Returns nothing, and changes nothing, if it needs `recall` first. */
  take(entries: readonly Entry[]): Revision | undefined {
    return this.#history ? this.#revise(this.#history, entries) : this.#append(entries);
  }

  #append(entries: readonly Entry[]): Revision | undefined {
    const edge = this.#edge;
    if (!entries.every(standsAlone)) return undefined;
    const hashes = entries.map((entry) => hashOf(entry.id!));
    if (hashes.some((id) => edge.ids.has(id)) || new Set(hashes).size < hashes.length) return undefined;
    const reporters = entries.flatMap((entry) => (entry.kind === 'usage' && entry.reporter) || []);
    const reporter = edge.reporter ?? reporters[0];
    if (reporters.some((other) => other !== reporter)) return undefined;
    const added = reconcile([...edge.pending, ...entries], edge.precedent);
    if (!this.#isFollowedBy(added, entries)) return undefined;

    const from = edge.count;
    for (const id of hashes) edge.ids.add(id);
    addUsage(edge.charged, added.charged);
    addUsage(edge.declared, added.declared);
    for (const place of added.places) edge.latest = Math.max(edge.latest, place.time);
    if (added.steps.length > 0) edge.precedent = { numbering: added.numbering, actor: added.actor };
    edge.reporter = reporter;
    edge.last = added.places.at(-1) ?? edge.last;
    edge.count += added.steps.length;
    edge.pending = added.pending;
    return { entries, from, steps: added.steps };
  }

  #isFollowedBy(added: Reconciled, entries: readonly Entry[]): boolean {
    const edge = this.#edge;
    if (!edge.last) return true;
    if (entries.some((entry) => entry.kind !== 'call' && entry.time <= edge.latest)) return false;
    const [first] = added.places;
    if (!first) return true;
    if (
      added.numbering !== edge.precedent?.numbering ||
      (first.seq !== undefined && first.seq === edge.last.seq)
    ) {
      return false;
    }
    const prompted = edge.pending.some((entry) => entry.kind === 'prompt');
    if (prompted && added.places.some((place) => place.time < edge.latest)) return false;
    return comparePlaces(edge.last, first) < 0;
  }

  #revise(history: History, given: readonly Entry[]): Revision {
    const entries = given.filter((entry) => {
      const known = history.contents.size;
      return history.contents.add(digestOf(entry)).size > known;
    });
    const before = history.steps;
    for (const entry of entries) history.entries.push(entry);
    if (entries.length > 0) this.#settle(history);
    let from = entries.length > 0 ? 0 : before.length;
    while (from < before.length && history.steps[from] && sameStep(before[from]!, history.steps[from]!)) {
      from++;
    }
    return { entries, from, steps: history.steps.slice(from) };
  }

  #settle(history: History): void {
    const { steps, charged, declared, pending } = reconcile(history.entries);
    history.steps = steps;
    Object.assign(this.#edge, { charged, declared, pending });
  }
}
