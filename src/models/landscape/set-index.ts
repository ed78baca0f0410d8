import { DECIMALS, type KeyWeights, similarity, type WeightedSet, weighIds } from './similarity.ts';

/** A key set that stands for `count` steps. */
export interface CountedSet extends WeightedSet {
  readonly count: number;
}

export interface Match<S> {
  readonly set: S;
  readonly similarity: number;
}

/** The least similarity above 0. */
const FAINTEST = 10 ** -DECIMALS;
/** Added to a bound, since a similarity under it may yet be rounded up. */
const SLACK = FAINTEST;

/** The most similar steps offered so far: `quota` of them, and all that tie with the last. */
export class Shortlist<S> {
  /** Best first. */
  readonly matches: (Match<S> & { readonly count: number })[] = [];
  /** The similarity that it takes to get on the list. */
  floor: number;
  readonly #quota: number;

  constructor(quota: number, floor = FAINTEST) {
    this.#quota = quota;
    this.floor = floor;
  }

  offer(set: S, similarity: number, count: number): void {
    if (similarity < this.floor || count === 0) return;
    const { matches } = this;
    let at = matches.length;
    for (; at > 0 && matches[at - 1]!.similarity < similarity; at--) matches[at] = matches[at - 1]!;
    matches[at] = { set, similarity, count };
    let taken = 0;
    for (const match of matches) {
      taken += match.count;
      if (taken < this.#quota) continue;
      this.floor = match.similarity;
      break;
    }
    while (matches[matches.length - 1]!.similarity < this.floor) matches.pop();
  }
}

/**
 * Finds the sets most similar to a query, exactly, without looking at most of them. It reads the query's
 * rarest keys first, and each key's sets lightest first. A set first met at some key can share only that
 * key and later ones, which bounds its similarity and that of every heavier set.
 */
export class SetIndex<S extends CountedSet> {
  readonly #holders: { readonly set: S; lastSearch: number }[][];
  readonly #weights: KeyWeights;
  #searches = 0;

  constructor(sets: readonly S[], weights: KeyWeights) {
    this.#weights = weights;
    this.#holders = weights.idf.map(() => []);
    for (const set of sets.toSorted((a, b) => a.weight - b.weight)) {
      const entry = { set, lastSearch: 0 };
      for (const id of set.ids) this.#holders[id]!.push(entry);
    }
  }

  /** Best first: enough sets for `quota` steps, and all that tie with the last. None is below `least`. */
  nearest(query: WeightedSet, quota: number, least = FAINTEST): Match<S>[] {
    const shortlist = new Shortlist<S>(quota, least);
    this.#search(query, shortlist);
    return shortlist.matches;
  }

  /** The highest similarity of any set, or 0. Ties, which may be thousands, are not looked at. */
  highest(query: WeightedSet): number {
    let best = 0;
    this.#search(query, {
      floor: FAINTEST,
      offer(_set, found) {
        best = Math.max(best, found);
        // Past all that rounds to `best`, and past the slack that the search allows its bounds.
        this.floor = best + FAINTEST / 2 + SLACK;
      },
    });
    return best;
  }

  /** Offers every set that may reach the floor. */
  #search(query: WeightedSet, shortlist: Pick<Shortlist<S>, 'floor' | 'offer'>): void {
    const search = ++this.#searches;
    let unread = weighIds(query.ids, this.#weights);
    for (const id of query.ids) {
      if (unread / query.weight + SLACK < shortlist.floor) break;
      for (const entry of this.#holders[id]!) {
        const { set } = entry;
        if (unread / (query.weight + set.weight - unread) + SLACK < shortlist.floor) break;
        if (entry.lastSearch === search) continue;
        entry.lastSearch = search;
        shortlist.offer(set, similarity(query, set, this.#weights), set.count);
      }
      unread -= this.#weights.idf[id]!;
    }
  }
}
