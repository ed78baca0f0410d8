import type { RawEvent } from '../../domain/event.ts';
import type { RunRecord } from '../../domain/run-file.ts';

/** A whole run, or events of runs that other files and live telemetry may add to. */
export type Finding = RunRecord | RawEvent[];

/** Reads one file's JSON values in order. What it throws is reported at that value's line. */
export interface Reader {
  take(value: unknown): Iterable<Finding>;
  finish?(): Iterable<Finding>;
}

export interface Format {
  readonly name: string;
  /** Judges by content alone: a whole document, or one line of a log. */
  recognises(value: unknown): boolean;
  open(path: string): Reader;
}

/** Something that could not be read. Everything else is read all the same. */
export interface Problem {
  readonly path: string;
  readonly line?: number;
  readonly message: string;
  /** Nothing was lost: a file that holds no runs lay in a folder, or a log's last line is unfinished. */
  readonly harmless?: boolean;
}

export type OnProblem = (problem: Problem) => void;

export function describeProblem({ path, line, message }: Problem): string {
  return `${path}${line === undefined ? '' : `:${line}`}: ${message}`;
}
