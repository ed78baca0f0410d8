import { sizeOf } from '../models/procedures/vocabulary.ts';
import type { ModelFile } from './model-file.ts';

/** How much of each kind a model file holds. */
export interface Contents {
  readonly landscapes: number;
  /** Key sets in the pooled libraries. */
  readonly trap_library: number;
  readonly core_library: number;
  readonly procedures: number;
  readonly fingerprints: number;
  readonly forecast: boolean;
  readonly risk: boolean;
}

export function contentsOf({ landscapes, procedures, fingerprint, forecast, risk }: ModelFile): Contents {
  return {
    landscapes: landscapes.tasks.length,
    trap_library: landscapes.trap.length,
    core_library: landscapes.core.length,
    procedures: sizeOf(procedures),
    fingerprints: fingerprint?.agents.length ?? 0,
    forecast: forecast !== null,
    risk: risk !== null,
  };
}
