const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++) {
    logFactorials.push(logFactorials[next - 1]! + Math.log(next));
  }
  return logFactorials[n]!;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** Lets tables that are equally likely compare as equal despite rounding. */
const SLACK = 1e-7;

/** The p-value of Fisher's exact test on the rows `a b` and `c d`. One-sided, it asks whether `a` is high. */
export function fisherExact(a: number, b: number, c: number, d: number, sides: 1 | 2 = 2): number {
  const column = a + c;
  const logChance = (corner: number): number =>
    logChoose(a + b, corner) + logChoose(c + d, column - corner) - logChoose(a + b + c + d, column);
  const observed = logChance(a);
  let p = 0;
  for (let corner = Math.max(0, a - d); corner <= Math.min(a + b, column); corner++) {
    const chance = logChance(corner);
    if (sides === 1 ? corner >= a : chance <= observed + SLACK) p += Math.exp(chance);
  }
  return Math.min(1, p);
}
