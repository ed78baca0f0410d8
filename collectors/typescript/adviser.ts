import type { Advice, Verdict } from '../../src/domain/verdict.ts';
import type { Channel } from './channel.ts';
import { runPath, within } from './service.ts';
import type { RunInfo } from './spans.ts';
import type { ReportedStep } from './step.ts';

/** Only the newest steps are asked about. The rest have long since left as spans. */
const MOST_UNASKED = 32;

/** Fetches a run's advice. A step posted for its verdict merges with its span by call id. */
export class Adviser {
  readonly #channel: Channel;
  readonly #run: RunInfo;
  readonly #unasked: ReportedStep[] = [];
  #asking?: Promise<void>;
  #advice?: Advice;
  #lastAlert?: string;

  constructor(channel: Channel, run: RunInfo) {
    this.#channel = channel;
    this.#run = run;
  }

  note(step: ReportedStep): void {
    if (this.#unasked.push(step) > MOST_UNASKED) this.#unasked.shift();
  }

  /** Advice that misses the deadline is given by the next call. */
  async take(): Promise<Advice | undefined> {
    this.#asking ??= this.#askAll().finally(() => {
      this.#asking = undefined;
    });
    await within(this.#channel.deadline_ms, this.#asking);
    const advice = this.#advice;
    this.#advice = undefined;
    return advice;
  }

  async #askAll(): Promise<void> {
    const { run_id, task_text: _, ...names } = this.#run;
    for (let step = this.#unasked.shift(); step; step = this.#unasked.shift()) {
      const body = { ...names, ...step, time: new Date(step.time).toISOString() };
      const verdict = await this.#channel.ask<Partial<Verdict>>(`${runPath(run_id)}/steps`, body);
      if (!verdict?.advice || verdict.advice.alert_id === this.#lastAlert) continue;
      this.#advice = verdict.advice;
      this.#lastAlert = verdict.advice.alert_id;
    }
  }
}
