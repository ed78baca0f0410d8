/** The label value of everything past a ceiling. */
export const OVERFLOW = '_other';
/** Stands for a missing value, because Prometheus drops a label that is empty. */
export const ABSENT = 'none';

const MAX_LENGTH = 128;
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/gu;

/** Anyone's text as a label value: short, on one line and valid in UTF-8. */
export function labelValue(text: string | undefined): string {
  if (!text) return ABSENT;
  return text.slice(0, MAX_LENGTH).replace(UNPRINTABLE, '\uFFFD');
}
