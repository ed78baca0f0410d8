export function round(value: number, decimals: number): number {
  const scale = 10 ** decimals;
  // Adding zero turns -0 into 0.
  return Math.round(value * scale) / scale + 0;
}

/** A figure for a report: rounded, and null where there was nothing to measure. */
export function figure(value: number | null | undefined, decimals = 3): number | null {
  return typeof value === 'number' && Number.isFinite(value) ? round(value, decimals) : null;
}
