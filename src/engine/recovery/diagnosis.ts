import { STAGE_OF } from '../../domain/atom.ts';
import { type Recent, recentSteps } from '../recent.ts';

type Steps = ReturnType<typeof recentSteps>;

export interface Family {
  readonly name: string;
  /** What seems to be going on, as a clause. */
  readonly finding: string;
  readonly advice: string;
  fits(steps: Steps, recent: Recent): boolean;
}

const AIMLESS_READS = 4;

function explores({ atom }: Steps[number]): boolean {
  return STAGE_OF[atom] === 'explore';
}

/** The steps from the first that passes `test` on. */
function since(steps: Steps, test: (step: Steps[number]) => boolean): Steps {
  const first = steps.findIndex(test);
  return first < 0 ? [] : steps.slice(first);
}

const FAMILIES: readonly Family[] = [
  {
    name: 'submit_without_check',
    finding: 'the work is being submitted without a check',
    advice: 'Run the test closest to your change, and read its result before you finish.',
    fits: (steps, { check, ending }) =>
      steps.at(-1)?.atom === 'submit' && (check === undefined || ending === 'edits_unchecked'),
  },
  {
    name: 'partial_pass',
    finding: 'the last check passed only in part',
    advice: 'Do not count that as success. Take one test that still fails, and find out why it does.',
    fits: (steps, { check }) => check === 'partial' && steps.some(({ failed }) => failed),
  },
  {
    name: 'edit_then_error',
    finding: 'an edit was followed by an error',
    advice: 'Hold the error against the lines that you changed. If they caused it, correct or undo them.',
    fits: (steps) => since(steps, ({ atom }) => STAGE_OF[atom] === 'change').some(({ failed }) => failed),
  },
  {
    name: 'reread_after_error',
    finding: 'an error was followed by more reading, with no new attempt',
    advice: 'Go back to the place that the error names, and test one explanation of it.',
    fits: (steps) => since(steps, ({ failed }) => failed).filter(explores).length >= 2,
  },
  {
    name: 'aimless_reading',
    finding: 'much has been read and little tried',
    advice: 'Decide which function is at fault, and confirm it with a short reproduction.',
    fits: (steps) => steps.filter(explores).length >= AIMLESS_READS,
  },
  {
    name: 'unchecked_edit',
    finding: 'the latest work has not been shown to help',
    advice: 'Run the narrowest check that covers it before you change anything else.',
    fits: () => true,
  },
];

/** The first family that fits the lane's recent steps. */
export function diagnose(recent: Recent): Family {
  const steps = recentSteps(recent);
  return FAMILIES.find((family) => family.fits(steps, recent))!;
}
