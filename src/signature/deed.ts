import { type Atom, STAGE_OF } from '../domain/atom.ts';
import type { CallFacts } from '../domain/facts.ts';

type Marks = Pick<CallFacts, 'command' | 'overwrites' | 'editor' | 'runs' | 'probes'>;

/** One thing that a call does. A compound command does several. */
export interface Deed extends Marks {
  atom: Atom;
  files?: readonly string[];
  urls?: readonly string[];
  query?: string;
  /** The working folder, if the call says. */
  folder?: string;
}

const PRECEDENCE: readonly Atom[] = [
  'submit',
  'edit',
  'create_file',
  'run_test',
  'lint',
  'run_code',
  'delete_file',
  'package',
  'version_control',
  'browse',
  'search_repo',
  'read_file',
  'delegate',
  'think',
  'wait',
  'other',
];

/** Among `other` deeds, one that names its program says more than `cd` or `export`. */
function rankOf(deed: Deed): number {
  return PRECEDENCE.indexOf(deed.atom) + (deed.atom === 'other' && deed.command === undefined ? 1 : 0);
}

/** The deed that gives a call its atom: the earliest of the highest precedence. */
export function decidingDeed(deeds: readonly Deed[]): Deed {
  if (deeds.length === 0) return { atom: 'other' };
  return deeds.reduce((best, deed) => (rankOf(deed) < rankOf(best) ? deed : best));
}

/** Whether the deed's output is a program's own report. */
export function runsProgram(deed: Deed): boolean {
  return deed.runs === true || STAGE_OF[deed.atom] === 'verify' || deed.atom === 'package';
}
