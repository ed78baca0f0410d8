import { ARM_SETTINGS } from '../../src/domain/arm-settings.ts';
import { ARMS, type Arm } from '../../src/domain/verdict.ts';
import type { Channel } from './channel.ts';
import { type Outcome, Run, type RunOptions } from './run.ts';
import type { ReportedStep } from './step.ts';

type Awaitable<T> = T | Promise<T>;

/** An agent whose whole state, its messages and its workspace, can be saved and brought back. */
export interface ForkableAgent<Snapshot> {
  /** Makes one model request, with `note` and `run.sampling`, and its tool calls. True when finished. */
  act(run: Run, note: string | undefined): Awaitable<boolean>;
  /** Judges the finished work. */
  grade(run: Run): Awaitable<Outcome | undefined>;
  snapshot(): Awaitable<Snapshot>;
  /** Called before every arm, with the same snapshot. */
  restore(snapshot: Snapshot): Awaitable<void>;
  /** By default all three. */
  readonly arms?: readonly Arm[];
}

export interface Attempt {
  readonly run_id: string;
  /** Absent if recovery was never triggered. */
  readonly arm?: Arm;
  readonly outcome?: Outcome;
}

/** The run ends even if the agent throws. */
async function graded(run: Run, work: () => Promise<Outcome | undefined>): Promise<Attempt> {
  let outcome: Outcome | undefined;
  try {
    outcome = await work();
    return { run_id: run.id, outcome };
  } finally {
    await run.end({ outcome });
  }
}

/** A fork takes no more advice, so that the arms differ only in what they got at the trigger. */
async function finish<S>(agent: ForkableAgent<S>, fork: Run, note?: string): Promise<Outcome | undefined> {
  let finished = await agent.act(fork, note);
  while (!finished) finished = await agent.act(fork, undefined);
  return agent.grade(fork);
}

/** Runs an agent until recovery is triggered, and continues from there once for each arm. */
export async function runWithForks<Snapshot>(
  channel: Channel,
  options: RunOptions,
  agent: ForkableAgent<Snapshot>,
): Promise<Attempt[]> {
  const attributes = { ...options.attributes, recovery: 'fork' };
  const prefix: ReportedStep[] = [];
  const parent = new Run(channel, { ...options, attributes }, (step) => prefix.push(step));
  let trigger: { note?: string; snapshot: Snapshot } | undefined;
  const unforked = await graded(parent, async () => {
    while (!(await agent.act(parent, undefined))) {
      const advice = await parent.advice();
      if (!advice) continue;
      trigger = { note: advice.note, snapshot: await agent.snapshot() };
      return undefined;
    }
    return agent.grade(parent);
  });
  if (!trigger) return [unforked];

  const attempts: Attempt[] = [];
  for (const arm of agent.arms ?? ARMS) {
    await agent.restore(trigger.snapshot);
    const identity = { run_id: `${parent.id}.${arm}`, attributes: { ...attributes, arm, parent: parent.id } };
    const fork = new Run(channel, { ...options, ...identity });
    fork.sampling = { ...ARM_SETTINGS[arm] };
    for (const step of prefix) fork.report(step);
    const note = arm === 'note' ? trigger.note : undefined;
    attempts.push({ ...(await graded(fork, () => finish(agent, fork, note))), arm });
  }
  return attempts;
}
