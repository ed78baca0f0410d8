/** From here on the continued fraction converges quickly; below it the series does. */
const FAR = 3;
const TERMS = 60;

/** The chance that a standard normal value lies at least as far from zero as `z`. */
export function twoSidedNormalP(z: number): number {
  const x = Math.abs(z);
  const density = Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
  if (x >= FAR) {
    let fraction = x;
    for (let n = TERMS; n > 0; n--) fraction = x + n / fraction;
    return (2 * density) / fraction;
  }
  let term = x;
  let series = x;
  for (let n = 1; n < TERMS; n++) {
    term *= (x * x) / (2 * n + 1);
    series += term;
  }
  return 1 - 2 * density * series;
}
