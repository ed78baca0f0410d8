import type { Address, Event } from '../domain/event.ts';

/** The run that each trace, and each subagent's session, belongs to. */
export type Owners = Map<string, string>;

const sessionKey = (run_id: string): string => `session ${run_id}`;

function ownedKey(address: Address): string {
  return address.run_id === undefined ? address.trace_id : sessionKey(address.run_id);
}

/** The keys of `Owners` that routing this event will look at. */
export function ownerKeysOf(event: Event): string[] {
  if (event.kind === 'link' && event.run_id !== undefined) return [ownedKey(event), sessionKey(event.owner)];
  return event.run_id === undefined || event.adoptable ? [ownedKey(event)] : [];
}

/** Adds what the links among the events say, where nothing was known. Returns the additions. */
export function addOwners(owners: Owners, events: readonly Event[]): Owners {
  const added: Owners = new Map();
  for (const event of events) {
    if (event.kind !== 'link' || owners.has(ownedKey(event))) continue;
    // A subagent's subagent belongs to the same run.
    const above = event.run_id === undefined ? undefined : owners.get(sessionKey(event.owner));
    owners.set(ownedKey(event), above ?? event.owner);
    added.set(ownedKey(event), above ?? event.owner);
  }
  return added;
}

/**
 * An event of a subagent's session, as part of the run that started it. The run takes only calls and
 * spending: a subagent's prompt starts no turn, and its end is not the run's.
 */
export function adopted(event: Event, owners: Owners): Event | undefined {
  if (event.run_id === undefined || !event.adoptable) return event;
  const own = { ...event, adoptable: undefined };
  const run_id = owners.get(sessionKey(event.run_id)) ?? event.run_id;
  if (run_id === event.run_id) return own;
  if (own.kind === 'call') return { ...own, run_id, lane: event.run_id };
  return own.kind === 'usage' ? { ...own, run_id } : undefined;
}
