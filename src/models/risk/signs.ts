import { ATOM_INDEX, type Atom } from '../../domain/atom.ts';
import type { RiskReason } from '../../domain/risk-reasons.ts';
import type { Trail } from '../features/trail.ts';

/**
 * One measure of a run's behaviour. A sign with a reason can only raise the risk as it grows, so the
 * reason's words are true whenever they are given. The others are context, and may cut either way.
 */
export interface Sign {
  readonly reason: RiskReason | null;
  readonly measure: (trail: Trail) => number;
}

const { log1p } = Math;
const taken = (trail: Trail, atom: Atom): number => log1p(trail.counts[ATOM_INDEX[atom]]!);
const isFailing = (result: Trail['lastCheck']): number => Number(result === 'failed' || result === 'partial');

function signsOf(reason: Sign['reason'], ...measures: Sign['measure'][]): Sign[] {
  return measures.map((measure) => ({ reason, measure }));
}

export const SIGNS: readonly Sign[] = [
  ...signsOf('long_run', (trail) => log1p(trail.steps)),
  ...signsOf(
    'slow_start',
    (trail) => log1p(trail.stepsBeforeEdit),
    (trail) => (trail.edits === 0 ? log1p(trail.steps) : 0),
  ),
  ...signsOf(
    'wide_search',
    (trail) => taken(trail, 'search_repo'),
    (trail) => taken(trail, 'read_file'),
    (trail) => log1p(trail.filesNamed),
    (trail) => log1p(trail.intake),
  ),
  ...signsOf(
    'deliberation',
    (trail) => log1p(trail.deliberation),
    (trail) => log1p(trail.deliberation / trail.steps),
  ),
  ...signsOf(
    'many_edits',
    (trail) => log1p(trail.edits),
    (trail) => log1p(trail.editVolume),
    (trail) => trail.largestEdit,
    (trail) => log1p(trail.edited.length),
    (trail) => log1p(trail.reworks),
    (trail) => taken(trail, 'create_file'),
  ),
  ...signsOf(
    'errors',
    (trail) => log1p(trail.failures),
    (trail) => log1p(trail.failedEdits),
    (trail) => log1p(trail.failedChecks),
    (trail) => isFailing(trail.lastCheck) + isFailing(trail.lastTests),
  ),
  ...signsOf(
    'repeats',
    (trail) => log1p(trail.repeats),
    (trail) => log1p(trail.rereads),
  ),
  ...signsOf(
    'unchecked',
    (trail) => log1p(trail.unchecked),
    (trail) => -taken(trail, 'run_test'),
    (trail) => Number(trail.lastTests !== 'passed'),
  ),
  ...signsOf(
    null,
    (trail) => log1p(trail.steps),
    (trail) => trail.edited.length,
    (trail) => trail.failures / (trail.steps + 3),
    (trail) => taken(trail, 'run_code'),
    (trail) => taken(trail, 'submit'),
    (trail) => trail.intake / trail.steps,
  ),
];

export function measureSigns(trail: Trail, signs: Float32Array): Float32Array {
  for (let i = 0; i < SIGNS.length; i++) signs[i] = SIGNS[i]!.measure(trail);
  return signs;
}
