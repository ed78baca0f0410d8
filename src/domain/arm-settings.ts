import type { Arm } from './verdict.ts';

/** How each arm of an experiment samples, as in TraceGraph. */
export const ARM_SETTINGS: Readonly<Record<Arm, { temperature: number; top_p?: number }>> = {
  baseline: { temperature: 0.6 },
  hot: { temperature: 0.9, top_p: 0.95 },
  note: { temperature: 0.6 },
};
