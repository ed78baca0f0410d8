import type { RewardPart } from '../../patterns/reward.ts';
import type { StepReward } from './score-run.ts';

export const MET_FIELD = { phase: 'phases', bonus: 'bonuses', penalty: 'penalties' } as const;

export interface RunScore {
  readonly run_id: string;
  readonly agent: string;
  readonly outcome: number | null;
  readonly score: number;
  /** Names of the parts that the run met. */
  readonly phases: readonly string[];
  readonly bonuses: readonly string[];
  readonly penalties: readonly string[];
  readonly against?: number;
  readonly difference?: number;
  readonly steps?: readonly StepReward[];
}

export interface AgentScore {
  readonly agent: string;
  readonly runs: number;
  readonly score: number | null;
  readonly against: number | null;
  readonly difference: number | null;
  /** The share of runs that met each of the result's `parts`. */
  readonly met: readonly (number | null)[];
}

export interface ScoreResult {
  readonly spec: string;
  readonly against: string | null;
  readonly parts: readonly Omit<RewardPart, 'pattern'>[];
  readonly agents: readonly AgentScore[];
  readonly runs: readonly RunScore[];
  readonly limit: number;
}
