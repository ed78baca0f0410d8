import type { Label } from '../../domain/label.ts';

/** What a file says of one run or task, not yet checked. */
export interface Grade extends Omit<Label, 'outcome'> {
  /** Absent where the file lists it as not graded. */
  readonly outcome?: number;
  readonly line?: number;
  /** Why the row cannot be read. */
  readonly fault?: string;
}
