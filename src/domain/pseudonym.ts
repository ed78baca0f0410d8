import { createHash } from 'node:crypto';

let latest = { identity: '', pseudonym: '' };

/** The same for one person on every machine. Records come in runs of one user, so the last is kept. */
export function pseudonymOf(identity: string): string {
  if (identity !== latest.identity) {
    const digest = createHash('sha256').update(identity.trim().toLowerCase()).digest('hex');
    latest = { identity, pseudonym: digest.slice(0, 16) };
  }
  return latest.pseudonym;
}
