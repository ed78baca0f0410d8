/** Looking a power up is many times faster than raising it, and every similarity is rounded. */
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, exponent) => 10 ** exponent);

/** `decimals` runs from 0 to 15. */
export function round(value: number, decimals: number): number {
  const scale = POWERS_OF_TEN[decimals]!;
  // Adding zero turns -0 into 0.
  return Math.round(value * scale) / scale + 0;
}

/** A figure for a report: rounded, and null where there was nothing to measure. */
export function figure(value: number | null | undefined, decimals = 3): number | null {
  return typeof value === 'number' && Number.isFinite(value) ? round(value, decimals) : null;
}
