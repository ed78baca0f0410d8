import type { Objective, Routing } from '../../src/domain/routing.ts';
import { Channel, type CollectorOptions } from './channel.ts';
import { type Attempt, type ForkableAgent, runWithForks } from './forks.ts';
import { type Outcome, Run, type RunOptions } from './run.ts';
import { runPath, within } from './service.ts';
import type { Attributes } from './workspace.ts';

export interface RouteQuestion {
  readonly task_id?: string;
  readonly attributes?: Attributes;
  /** The agents to choose from. By default all that the model knows. */
  readonly candidates?: readonly string[];
  readonly objective?: Objective;
  /** A run in progress, to ask whether it should go on, be escalated or stop. */
  readonly run_id?: string;
}

export interface Collector {
  startRun(options: RunOptions): Run;
  /** Gives one attempt for each arm, or the one run if recovery was never triggered. */
  runWithForks<Snapshot>(options: RunOptions, agent: ForkableAgent<Snapshot>): Promise<Attempt[]>;
  /** Labels any run, before or after it. False if the service did not take the label. */
  outcome(run_id: string, outcome: Outcome): Promise<boolean>;
  /** A routing decision, or nothing if none comes in time: keep an agent to fall back on. */
  route(question?: RouteQuestion): Promise<Routing | undefined>;
  /** Sends what is waiting. False if some of it still waits for the service. */
  flush(): Promise<boolean>;
}

/** Make one for the process. It holds nothing open, so it needs no closing. */
export function createCollector(options: CollectorOptions = {}): Collector {
  const channel = new Channel(options);
  return {
    startRun: (run) => new Run(channel, run),
    runWithForks: (run, agent) => runWithForks(channel, run, agent),
    async outcome(run_id, outcome) {
      const labelling = channel.ask(`${runPath(run_id)}/outcome`, { outcome });
      return (await within(channel.flush_ms, labelling)) !== undefined;
    },
    route(question = {}) {
      // A run is judged on the steps that the service has.
      const sent = question.run_id === undefined ? Promise.resolve() : channel.flush();
      const decided = sent.then(() => channel.ask<Routing>('/api/route', question));
      return within(channel.flush_ms, decided);
    },
    flush: () => channel.flush(),
  };
}
