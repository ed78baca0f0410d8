import type { Ending } from '../domain/run.ts';

type Figure = number | null | undefined;

const ABSENT = '–';

function formatter(options: Intl.NumberFormatOptions): (value: Figure) => string {
  const { format } = new Intl.NumberFormat('en', options);
  return (value) => (value == null || Number.isNaN(value) ? ABSENT : format(value));
}

export const whole = formatter({ maximumFractionDigits: 0 });
export const decimal = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const compact = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
export const percent = formatter({ style: 'percent' });

const cents = formatter({ style: 'currency', currency: 'USD' });
const fractionsOfCents = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });

export function dollars(value: Figure): string {
  return value && value < 0.01 ? fractionsOfCents(value) : cents(value);
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A code such as `edit_streak`, as words that can open a sentence. */
export function spoken(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

export function ago(time: number, now: number): string {
  const unit = UNITS.find(([, ms]) => now - time >= ms);
  return unit ? `${Math.floor((now - time) / unit[1])} ${unit[0]} ago` : 'just now';
}

export const ENDING_WORDS: Readonly<Record<Ending, string>> = {
  last_check_passed: 'Last check passed',
  last_check_failed: 'Last check failed',
  edits_unchecked: 'Edits unchecked',
  no_edits: 'No edits',
};

export function withInterval(
  format: (value: Figure) => string,
  value: Figure,
  interval: readonly number[] | null,
): string {
  return interval ? `${format(value)} (${interval.map(format).join('–')})` : format(value);
}
