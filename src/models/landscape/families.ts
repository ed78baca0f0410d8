import { groupBy } from '../../stats/group.ts';
import { sum } from '../../stats/mean.ts';
import type { CountedSet } from './set-index.ts';
import { type Keys, type KeyWeights, keyFrequencies, weighKeys, weighSet } from './similarity.ts';
import { groupEqualSteps } from './steps.ts';

/** Steps with equal keys. */
export interface State extends CountedSet {
  readonly id: number;
  readonly steps: readonly number[];
}

/**
 * States of one weight that differ only in rare keys, such as the names of scratch files. `ids` are their
 * common keys. Two states that share no rare key are exactly as similar as their families, so thousands
 * of states that all tie are compared once.
 */
export interface Family extends CountedSet {
  readonly id: number;
  readonly states: readonly State[];
}

export interface Families {
  readonly weights: KeyWeights;
  readonly states: readonly State[];
  readonly families: readonly Family[];
  /** By state id. */
  readonly familyOf: readonly Family[];
  /** By state id: the state itself, and those that share a rare key with it. */
  readonly kinOf: readonly (readonly State[])[];
}

/** Up to this many states, comparing them one by one is cheaper than forming families. */
const FEW_STATES = 400;
/** A key is rare if at most this many states hold it. */
const RARE_HOLDERS = 12;

/** `rareHolders` changes the speed, never a result. */
export function groupFamilies(steps: readonly Keys[], rareHolders?: number): Families {
  const equals = groupEqualSteps(steps);
  const weights = weighKeys(keyFrequencies(equals), steps.length);
  const states = equals.map((equal, id): State => {
    const { ids, weight } = weighSet(equal.keys, weights);
    return { id, ids, weight, count: equal.count, steps: equal.steps };
  });
  const holders = weights.idf.map((): State[] => []);
  for (const state of states) {
    for (const key of state.ids) holders[key]!.push(state);
  }
  const limit = rareHolders ?? (states.length > FEW_STATES ? RARE_HOLDERS : 0);
  const isRare = (key: number): boolean => holders[key]!.length <= limit;
  const commonKeys = (state: State): number[] => state.ids.filter((key) => !isRare(key));
  const groups = groupBy(states, (state) =>
    state.ids.some(isRare) ? `${state.weight} ${commonKeys(state)}` : state.id,
  );
  const familyOf = new Array<Family>(states.length);
  const families = [...groups.values()].map((members, id) => {
    const count = sum(members.map((member) => member.count));
    const family = { id, ids: commonKeys(members[0]!), weight: members[0]!.weight, count, states: members };
    for (const member of members) familyOf[member.id] = family;
    return family;
  });
  const kinOf = states.map((state) =>
    state.ids.some(isRare) ? [...new Set(state.ids.filter(isRare).flatMap((key) => holders[key]!))] : [state],
  );
  return { weights, states, families, familyOf, kinOf };
}
