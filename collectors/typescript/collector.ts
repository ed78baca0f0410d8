import { Channel, type CollectorOptions } from './channel.ts';
import { type Attempt, type ForkableAgent, runWithForks } from './forks.ts';
import { type Outcome, Run, type RunOptions } from './run.ts';
import { runPath, within } from './service.ts';

export interface Collector {
  startRun(options: RunOptions): Run;
  /** Gives one attempt for each arm, or the one run if recovery was never triggered. */
  runWithForks<Snapshot>(options: RunOptions, agent: ForkableAgent<Snapshot>): Promise<Attempt[]>;
  /** Labels any run, before or after it. False if the service did not take the label. */
  outcome(run_id: string, outcome: Outcome): Promise<boolean>;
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
    flush: () => channel.flush(),
  };
}
