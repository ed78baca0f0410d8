import type { AgentTally } from '../../store/runs.ts';

/** How many steps a report can take and still answer at once, by how much of each step it reads. */
export const STEP_BUDGETS = { atoms: 100_000, facts: 12_000 } as const;

/** Reading a run costs as much as reading this many of its steps. */
const RUN_OVERHEAD = 5;
const ROUND_NUMBERS = [1, 10, 100, 1000, 10_000, 100_000].flatMap((unit) => [unit, 2 * unit, 5 * unit]);

function costOf(agents: readonly AgentTally[], perAgent: number): number {
  return agents.reduce(
    (total, { runs, steps }) => total + Math.min(runs, perAgent) * (steps / runs + RUN_OVERHEAD),
    0,
  );
}

/** How many of each agent's latest runs fit the budget. Undefined if all of them do. */
export function runsPerAgent(agents: readonly AgentTally[], budget: number): number | undefined {
  if (costOf(agents, Infinity) <= budget) return undefined;
  return ROUND_NUMBERS.findLast((perAgent) => costOf(agents, perAgent) <= budget) ?? 1;
}
