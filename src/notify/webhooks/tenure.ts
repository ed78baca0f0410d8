import { randomUUID } from 'node:crypto';
import { holdLease, releaseLease } from '../../store/leases.ts';
import type { Database } from '../../store/schema.ts';

/** The sole right to send to one webhook. */
export interface Tenure {
  /** Cheap to ask often: it goes to the store only now and then. */
  held(): Promise<boolean>;
  release(): Promise<void>;
}

const LEASE_MS = 10_000;
const RENEWAL_MS = 3000;

/** For a store with one process, which should not wait out its own lease after a crash. */
export const UNCONTESTED: Tenure = { held: async () => true, release: async () => {} };

export function leasedTenure(db: Database, webhook: string): Tenure {
  const name = `webhook:${webhook}`;
  const holder = randomUUID();
  let holding = false;
  let asked = 0;
  return {
    async held() {
      const now = Date.now();
      if (now - asked < RENEWAL_MS) return holding;
      holding = await holdLease(db, name, holder, LEASE_MS);
      asked = now;
      return holding;
    },
    release: () => releaseLease(db, name, holder),
  };
}
