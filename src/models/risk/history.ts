import { outcomeClass } from '../../domain/filter.ts';
import type { RunIdentity } from '../../domain/run.ts';
import { groupByTask } from '../../stats/folds.ts';
import { groupBy } from '../../stats/group.ts';
import { sigmoid } from '../../stats/logistic.ts';
import { round } from '../../stats/round.ts';

/** How far each kind of effect is expected to spread, as a variance in log odds. */
const SPREAD = { overall: 4, agent: 2, repository: 0.1, task: 5 };
const SWEEPS = 8;

type Effects = readonly (readonly [name: string, logOdds: number])[];

/** What outcomes say before a run has taken a step. All figures are log odds of failing. */
export interface HistoryData {
  readonly overall: number;
  /** Each agent's record, and how much each repository adds to it. */
  readonly agents: Effects;
  readonly repositories: Effects;
  /** A Rasch model: an agent's weakness and a task's difficulty, each allowing for the other. */
  readonly weaknesses: Effects;
  readonly difficulties: Effects;
}

/** The parts add up to the log odds that a run fails. */
export interface Prior {
  readonly overall: number;
  readonly agent: number;
  readonly repository: number;
  /** Null for a task that has no history. */
  readonly task: number | null;
}

export type Graded = RunIdentity & { readonly outcome: number };

export function hasFailed(run: { readonly outcome?: number }): boolean {
  return outcomeClass(run.outcome) === 'fail';
}

/** The `repository` attribute, or else the front of a task id such as `owner__name-123`. */
export function repositoryOf({ attributes, task_id }: RunIdentity): string | undefined {
  if (Object.hasOwn(attributes, 'repository')) return attributes.repository;
  const end = task_id?.lastIndexOf('-') ?? -1;
  const front = task_id?.slice(0, Math.max(0, end));
  return front?.includes('__') ? front.replace('__', '/') : undefined;
}

/** The most probable shift in log odds for some runs, under a normal prior around zero. */
function effectOn(
  runs: readonly Graded[],
  expected: (run: Graded) => number,
  variance: number,
  weightOf: (run: Graded) => number = () => 1,
): number {
  const offsets = runs.map(expected);
  let effect = 0;
  for (let pass = 0; pass < 20; pass++) {
    let slope = effect / variance;
    let curvature = 1 / variance;
    for (const [i, run] of runs.entries()) {
      const chance = sigmoid(offsets[i]! + effect);
      slope += weightOf(run) * (chance - Number(hasFailed(run)));
      curvature += weightOf(run) * chance * (1 - chance);
    }
    const change = Math.max(-1, Math.min(1, slope / curvature));
    effect -= change;
    if (Math.abs(change) < 0.01) break;
  }
  return round(effect, 3);
}

function effectsBy(
  runs: readonly Graded[],
  nameOf: (run: Graded) => string | undefined,
  effectOf: (own: Graded[]) => number,
): Map<string, number> {
  const effects = new Map<string, number>();
  for (const [name, own] of groupBy(runs, nameOf)) if (name !== undefined) effects.set(name, effectOf(own));
  return effects;
}

const lookUp = (effects: ReadonlyMap<string, number>, name: string | undefined): number =>
  (name === undefined ? undefined : effects.get(name)) ?? 0;
const agentOf = (run: Graded): string => run.agent;
const taskIdOf = (run: Graded): string | undefined => run.task_id;

export function fitHistory(runs: readonly Graded[]): HistoryData {
  const overall = effectOn(runs, () => 0, SPREAD.overall);
  const agents = effectsBy(runs, agentOf, (own) => effectOn(own, () => overall, SPREAD.agent));
  // Runs of one task tell much the same of their repository, so together they weigh less.
  const weights = new Map(groupByTask(runs).flatMap((own) => own.map((run) => [run, own.length ** -0.5])));
  const repositories = effectsBy(runs, repositoryOf, (own) =>
    effectOn(
      own,
      (run) => overall + lookUp(agents, run.agent),
      SPREAD.repository,
      (run) => weights.get(run)!,
    ),
  );

  let weaknesses = agents;
  let difficulties = new Map<string, number>();
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const byAgent = (run: Graded): number => overall + lookUp(weaknesses, run.agent);
    const byTask = (run: Graded): number => overall + lookUp(difficulties, run.task_id);
    difficulties = effectsBy(runs, taskIdOf, (own) => effectOn(own, byAgent, SPREAD.task));
    weaknesses = effectsBy(runs, agentOf, (own) => effectOn(own, byTask, 2 * SPREAD.agent));
  }
  return {
    overall,
    agents: [...agents],
    repositories: [...repositories],
    weaknesses: [...weaknesses],
    difficulties: [...difficulties],
  };
}

export function openHistory(data: HistoryData): (run: RunIdentity) => Prior {
  const agents = new Map(data.agents);
  const repositories = new Map(data.repositories);
  const weaknesses = new Map(data.weaknesses);
  const difficulties = new Map(data.difficulties);
  return (run) => {
    const { overall } = data;
    const agent = lookUp(agents, run.agent);
    const difficulty = run.task_id === undefined ? undefined : difficulties.get(run.task_id);
    if (difficulty === undefined) {
      return { overall, agent, repository: lookUp(repositories, repositoryOf(run)), task: null };
    }
    return { overall, agent, repository: 0, task: lookUp(weaknesses, run.agent) - agent + difficulty };
  };
}
