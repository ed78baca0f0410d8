import { sum } from '../../stats/mean.ts';
import type { Families, Family, State } from './families.ts';
import { type Match, SetIndex, Shortlist } from './set-index.ts';
import { similarity } from './similarity.ts';

/** Every step of one side shares an edge with every step of the other. Both may be the same list. */
export type Join = readonly [readonly number[], readonly number[]];

/** By family id: the families that may hold a neighbour of one of its steps. */
type Nearby = readonly (readonly Match<Family>[])[];

/** The similarity of a state's k-th neighbour. Any step at least this similar is a neighbour. */
function reachOf(state: State, grouped: Families, nearby: Nearby, k: number): number {
  const { weights, familyOf, kinOf } = grouped;
  const kin = kinOf[state.id]!;
  const shortlist = new Shortlist<null>(k);
  for (const other of kin) {
    shortlist.offer(null, similarity(state, other, weights), other === state ? other.count - 1 : other.count);
  }
  for (const match of nearby[familyOf[state.id]!.id]!) {
    let strangers = match.set.count;
    for (const other of kin) {
      if (familyOf[other.id] === match.set) strangers -= other.count;
    }
    shortlist.offer(null, match.similarity, strangers);
  }
  return shortlist.floor;
}

function familyJoins({ families }: Families, nearby: Nearby, reach: readonly number[]): Join[] {
  const stepsReaching = ({ states }: Family, level: number): readonly number[] => {
    const reaching = states.filter((state) => reach[state.id]! <= level);
    return reaching.length === 1 ? reaching[0]!.steps : reaching.flatMap((state) => state.steps);
  };
  const joins: Join[] = [];
  for (const family of families) {
    for (const { set: other, similarity: level } of nearby[family.id]!) {
      if (other.id > family.id) continue;
      const right = stepsReaching(other, level);
      if (right.length > 0) joins.push([other === family ? right : stepsReaching(family, level), right]);
    }
  }
  return joins;
}

/** The edges that only a shared rare key brings about. */
function kinJoins({ states, weights, familyOf, kinOf }: Families, reach: readonly number[]): Join[] {
  const joins: Join[] = [];
  for (const state of states) {
    for (const other of kinOf[state.id]!) {
      if (other.id > state.id) continue;
      const needed = Math.max(reach[state.id]!, reach[other.id]!);
      if (similarity(state, other, weights) < needed) continue;
      if (similarity(familyOf[state.id]!, familyOf[other.id]!, weights) >= needed) continue;
      joins.push([state.steps, other.steps]);
    }
  }
  return joins;
}

/** The mutual k-nearest-neighbour graph, ties kept. No edge is in two joins. */
export function mutualNeighbours(grouped: Families, k: number): Join[] {
  const index = new SetIndex(grouped.families, grouped.weights);
  // One more than k, since a step finds itself too.
  const nearby = grouped.families.map((family) => index.nearest(family, k + 1));
  const reach = grouped.states.map((state) => reachOf(state, grouped, nearby, k));
  return [...familyJoins(grouped, nearby, reach), ...kinJoins(grouped, reach)];
}

export function countEdges(joins: readonly Join[]): number {
  return sum(joins.map(([a, b]) => (a === b ? (a.length * (a.length - 1)) / 2 : a.length * b.length)));
}
