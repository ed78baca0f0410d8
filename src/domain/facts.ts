import type { Atom } from './atom.ts';

/**
 * What a call's tool and uncut arguments say, whatever came before it. Facts are taken at ingest, so
 * verdicts need none of the text that the `content` setting may drop.
 */
export interface CallFacts {
  readonly atom: Atom;
  /** Equal for calls that ask the same thing. Absent when the arguments are unknown. */
  readonly digest?: string;
  /** Habits of form: argument names, command flags, idioms and size classes. Never free text. */
  readonly traits?: readonly string[];
}

/** What a call's uncut output says, whichever call it was. */
export interface ResultFacts {
  /** Equal for outputs that differ only in times and ids. */
  readonly digest: string;
}
