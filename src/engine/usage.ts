import { USAGE_FIELDS, type Usage } from '../domain/step.ts';

export function addUsage(total: Usage, part: Usage): void {
  for (const field of USAGE_FIELDS) {
    if (part[field] !== undefined) total[field] = (total[field] ?? 0) + part[field];
  }
}

/** For two accounts of the same spending: the fuller one stands, so nothing counts twice. */
export function raiseUsage(total: Usage, account: Usage): void {
  for (const field of USAGE_FIELDS) {
    if (account[field] !== undefined) total[field] = Math.max(total[field] ?? 0, account[field]);
  }
}
