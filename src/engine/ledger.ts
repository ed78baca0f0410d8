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

interface History {
  readonly entries: Entry[];
  readonly contents: Set<string>;
  steps: Step[];
}

/** FNV-1a, cut to a size that V8 keeps unboxed. A collision only costs a needless look at the history. */
function hashOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x01000193);
  return hash >>> 2;
}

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
  #count = 0;
  #last: Place | undefined;
  #latest = -Infinity;
  #precedent: Precedent | undefined;
  #reporter: string | undefined;
  #pending: Reconciled['pending'] = [];
  #charged: Usage = {};
  #declared: Usage = {};
  #ids = new Set<number>();
  #history: History | undefined;

  /** All steps, once the history has been recalled. */
  get steps(): readonly Step[] | undefined {
    return this.#history?.steps;
  }

  /** Roughly how many bytes it holds. */
  get weight(): number {
    return 30 * this.#ids.size + 2500 * (this.#history?.entries.length ?? 0);
  }

  get spent(): Usage {
    return spentBy({ charged: this.#charged, declared: this.#declared, pending: this.#pending });
  }

  recall(entries: Entry[]): void {
    this.#history = { entries, contents: new Set(entries.map(contentOf)), steps: [] };
    this.#ids.clear();
    this.#settle(this.#history);
  }

  /** Takes the entries in. Returns nothing, and changes nothing, if it needs `recall` first. */
  take(entries: readonly Entry[]): Revision | undefined {
    return this.#history ? this.#revise(this.#history, entries) : this.#append(entries);
  }

  #append(entries: readonly Entry[]): Revision | undefined {
    if (!entries.every(standsAlone)) return undefined;
    const hashes = entries.map((entry) => hashOf(entry.id!));
    if (hashes.some((hash) => this.#ids.has(hash)) || new Set(hashes).size < hashes.length) return undefined;
    const reporters = entries.flatMap((entry) => (entry.kind === 'usage' && entry.reporter) || []);
    const reporter = this.#reporter ?? reporters[0];
    if (reporters.some((other) => other !== reporter)) return undefined;
    const added = reconcile([...this.#pending, ...entries], this.#precedent);
    if (!this.#isFollowedBy(added, entries)) return undefined;

    const from = this.#count;
    for (const hash of hashes) this.#ids.add(hash);
    addUsage(this.#charged, added.charged);
    addUsage(this.#declared, added.declared);
    for (const place of added.places) this.#latest = Math.max(this.#latest, place.time);
    if (added.steps.length > 0) this.#precedent = { numbering: added.numbering, actor: added.actor };
    this.#reporter = reporter;
    this.#last = added.places.at(-1) ?? this.#last;
    this.#count += added.steps.length;
    this.#pending = added.pending;
    return { entries, from, steps: added.steps };
  }

  #isFollowedBy(added: Reconciled, entries: readonly Entry[]): boolean {
    if (!this.#last) return true;
    if (entries.some((entry) => entry.kind !== 'call' && entry.time <= this.#latest)) return false;
    const [first] = added.places;
    if (!first) return true;
    if (
      added.numbering !== this.#precedent?.numbering ||
      (first.seq !== undefined && first.seq === this.#last.seq)
    ) {
      return false;
    }
    const prompted = this.#pending.some((entry) => entry.kind === 'prompt');
    if (prompted && added.places.some((place) => place.time < this.#latest)) return false;
    return comparePlaces(this.#last, first) < 0;
  }

  #revise(history: History, given: readonly Entry[]): Revision {
    const entries = given.filter((entry) => {
      const known = history.contents.size;
      return history.contents.add(contentOf(entry)).size > known;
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
    this.#charged = charged;
    this.#pending = pending;
    this.#declared = declared;
  }
}
