const PASSED = 'pass passed success succeeded successful resolved solved ok true yes y wahr vrai verdadero';
const FAILED = 'fail failed failure unresolved unsolved false no n falsch faux falso';

const WORDS = new Map([
  ...PASSED.split(' ').map((word) => [word, 1] as const),
  ...FAILED.split(' ').map((word) => [word, 0] as const),
]);

const NUMBER = /^\+?(\d+(?:[.,]\d*)?|[.,]\d+)(e[+-]?\d+)?\s?(%)?$/;

export const OUTCOME_FORMS = 'a number from 0 to 1, a percentage, pass or fail, or true or false';

/** An outcome as a person or a spreadsheet writes it. Undefined if `written` is none. */
export function readOutcome(written: string): number | undefined {
  const text = written.normalize('NFKC').trim().toLowerCase();
  const [, digits, exponent = '', percent] = NUMBER.exec(text) ?? [];
  if (digits === undefined) return WORDS.get(text);
  const outcome = Number(digits.replace(',', '.') + exponent) / (percent ? 100 : 1);
  return outcome <= 1 ? outcome : undefined;
}
