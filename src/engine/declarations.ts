import type { InfoClaim, OutcomeLabel } from '../domain/event.ts';
import { LIMITS } from '../domain/limits.ts';
import type { RunInfo } from '../domain/run.ts';
import { raiseUsage } from './usage.ts';

/** What stands of all that was declared about a run. */
export interface Declarations {
  info: RunInfo;
  /** How each field's claim ranks, the lowest winning. Rank 0 is left out. */
  ranks: Record<string, number>;
  /** When the standing outcome label was given. */
  labelled?: number;
}

const NAMES = ['task_id', 'benchmark', 'agent', 'scaffold', 'model', 'task_text'] as const;

/** Above any time, so that a weak claim ranks behind all strong ones. */
const WEAK = 1e14;

export function noDeclarations(): Declarations {
  return { info: {}, ranks: {} };
}

/** Timed claims settle the same way in any order. Of two without a time, the newer is a correction. */
function wins(
  declared: Declarations,
  field: string,
  rank: number,
  value: string,
  standing?: string,
): boolean {
  const held = declared.ranks[field] ?? 0;
  const tied = rank === held && (rank % WEAK === 0 || value < (standing ?? ''));
  if (standing !== undefined && rank >= held && !tied) return false;
  if (rank > 0) declared.ranks[field] = rank;
  else delete declared.ranks[field];
  return true;
}

export function declare(declared: Declarations, claim: InfoClaim | OutcomeLabel): void {
  const { info } = declared;
  if (claim.kind === 'outcome') {
    if (claim.time < (declared.labelled ?? -Infinity)) return;
    declared.labelled = claim.time;
    info.outcome = claim.outcome;
    return;
  }
  const rank = (claim.weak ? WEAK : 0) + Math.round(claim.time ?? 0);
  for (const field of NAMES) {
    const value = claim.info[field];
    if (value !== undefined && wins(declared, field, rank, value, info[field])) info[field] = value;
  }
  for (const [name, value] of Object.entries(claim.info.attributes ?? {})) {
    const attributes = info.attributes ?? {};
    const standing = Object.hasOwn(attributes, name) ? attributes[name] : undefined;
    if (standing === undefined && Object.keys(attributes).length >= LIMITS.attributes_per_run) continue;
    if (wins(declared, `@${name}`, rank, value, standing) && value !== standing) {
      info.attributes = { ...attributes, [name]: value };
    }
  }
  if (claim.info.outcome !== undefined && declared.labelled === undefined) info.outcome = claim.info.outcome;
  raiseUsage(info, claim.info);
}
