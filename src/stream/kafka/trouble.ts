import { messageOf } from '../../domain/refusal.ts';
import type { Log } from './client.ts';

/** Whether one part of the stream is failing, and why. Only a change is logged. */
export class Trouble {
  reason: string | undefined;
  private readonly activity: string;
  private readonly log: Log;

  /** `activity` completes "cannot ...". */
  constructor(activity: string, log: Log) {
    this.activity = activity;
    this.log = log;
  }

  raise(cause: unknown): void {
    const reason = `cannot ${this.activity}: ${messageOf(cause)}`;
    if (this.reason === undefined) this.log.warn(reason);
    this.reason = reason;
  }

  clear(): void {
    if (this.reason !== undefined) this.log.info(`can ${this.activity} again`);
    this.reason = undefined;
  }
}
