import type { RiskReason } from '../../domain/risk-reasons.ts';
import type { Scores } from '../../domain/verdict.ts';
import { sigmoid } from '../../stats/logistic.ts';
import { round } from '../../stats/round.ts';
import type { Prior } from './history.ts';

const TELLING = 0.25;

export function assess({ overall, agent, repository, task }: Prior): Pick<Scores, 'risk' | 'risk_reasons'> {
  const parts: [RiskReason, number][] = [
    ['agent_record', agent],
    ['hard_repository', repository],
    ['hard_task', task ?? 0],
  ];
  const reasons = parts.filter(([, push]) => push >= TELLING).sort((a, b) => b[1] - a[1]);
  return {
    risk: round(sigmoid(overall + agent + repository + (task ?? 0)), 3),
    risk_reasons: reasons.map(([reason]) => reason),
  };
}
