import type { Region } from '../../domain/verdict.ts';

export const EVENTS = ['access', 'trap', 'repair'] as const;
export type EventName = (typeof EVENTS)[number];
export type RunEvents = Readonly<Record<EventName, boolean>>;

/** TraceGraph's equation 5: a run reached a core, entered a trap, reached a core after a trap. */
export function eventsOf(regions: readonly (Region | null)[]): RunEvents {
  const firstTrap = regions.indexOf('trap');
  const lastCore = regions.lastIndexOf('core');
  return { access: lastCore >= 0, trap: firstTrap >= 0, repair: firstTrap >= 0 && firstTrap < lastCore };
}
