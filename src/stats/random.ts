/** Draws a number from 0 up to, but not including, 1. */
export type Random = () => number;

/** A Weyl sequence through an integer mixer: the same seed gives the same draws on every machine. */
export function seededRandom(seed = 1): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function randomIndex(length: number, random: Random): number {
  return Math.floor(random() * length);
}

/** A copy in random order. */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const order = [...items];
  for (let last = order.length - 1; last > 0; last--) {
    const other = randomIndex(last + 1, random);
    [order[last], order[other]] = [order[other]!, order[last]!];
  }
  return order;
}

/** At most `size` of the items, without replacement. */
export function sample<T>(items: readonly T[], size: number, random: Random): T[] {
  return items.length <= size ? [...items] : shuffled(items, random).slice(0, size);
}
