import { groupBy } from '../../stats/group.ts';
import type { CountedKeys, Keys } from './similarity.ts';

const PHASES = ['PHASE:early', 'PHASE:mid', 'PHASE:late'];

/** A finished run's key sets, each with its third of the run. */
export function withPhases(steps: readonly { readonly keys: Keys }[]): Keys[] {
  return steps.map(({ keys }, index) => [...keys, PHASES[Math.floor((3 * index) / steps.length)]!]);
}

export function isPhase(key: string): boolean {
  return key.startsWith('PHASE:');
}

export function withoutPhase(keys: Keys): Keys {
  return keys.some(isPhase) ? keys.filter((key) => !isPhase(key)) : keys;
}

/** Equal for the same keys in the same order. */
export function nameOfKeys(keys: Keys): string {
  return keys.join('\0');
}

export interface EqualSteps extends CountedKeys {
  /** Their numbers, ascending. */
  readonly steps: readonly number[];
}

export function groupEqualSteps(steps: readonly Keys[]): EqualSteps[] {
  const groups = groupBy(steps.keys(), (step) => nameOfKeys(steps[step]!));
  return [...groups.values()].map((group) => ({
    keys: steps[group[0]!]!,
    count: group.length,
    steps: group,
  }));
}
