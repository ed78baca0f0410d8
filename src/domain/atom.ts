/** Each kind of step, with the stage of work that it belongs to. */
export const STAGE_OF = {
  search_repo: 'explore',
  read_file: 'explore',
  browse: 'explore',
  edit: 'change',
  create_file: 'change',
  delete_file: 'change',
  run_test: 'verify',
  run_code: 'verify',
  lint: 'verify',
  submit: 'finish',
  package: 'other',
  version_control: 'other',
  think: 'other',
  delegate: 'other',
  wait: 'other',
  other: 'other',
} as const;

export type Atom = keyof typeof STAGE_OF;
export type Stage = (typeof STAGE_OF)[Atom];

export const ATOMS = Object.keys(STAGE_OF) as [Atom, ...Atom[]];
export const STAGES: readonly Stage[] = ['explore', 'change', 'verify', 'finish', 'other'];
export const ATOM_INDEX = Object.fromEntries(ATOMS.map((atom, i) => [atom, i])) as Record<Atom, number>;

const LETTER_A = 97;

/** One letter for a step in a run's strip: `a` for the first atom and so on, upper case if it failed. */
export function stripLetter(atom: Atom, failed: boolean): string {
  const letter = String.fromCharCode(LETTER_A + ATOM_INDEX[atom]);
  return failed ? letter.toUpperCase() : letter;
}

export function readStripLetter(letter: string): { atom: Atom; failed: boolean } {
  const lower = letter.toLowerCase();
  return { atom: ATOMS[lower.charCodeAt(0) - LETTER_A]!, failed: lower !== letter };
}
