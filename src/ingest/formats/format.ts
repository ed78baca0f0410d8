import type { RawEvent } from '../../domain/event.ts';
import type { RunRecord } from '../../domain/run-file.ts';

/** A whole run, or events of runs that other files and live telemetry may add to. */
export type Finding = RunRecord | RawEvent[];

/** Reads one file's values in order. What it throws is reported at that value's line. */
export interface Reader {
  take(value: unknown): Finding[];
  /** Only a log has this. Its last line may be unfinished without harm. */
  finish?(): Finding[];
}

export interface Format {
  readonly name: string;
  /** It is given lines of plain text, not JSON values. */
  readonly plain?: boolean;
  /** Judges by content alone: a whole document, or one line of a log. */
  recognises(value: unknown): boolean;
  /** The parts of a value that holds many runs, so that a bad one stops no other. */
  split?(value: unknown): unknown[];
  /** `onFault` reports a part of the current value that was left out. */
  open(path: string, onFault: (message: string) => void): Reader;
}
