import { sigmoid } from './logistic.ts';

export interface Observation {
  readonly values: ArrayLike<number>;
  /** Log odds that the regression adds to. */
  readonly offset: number;
  /** From 0 to 1. */
  readonly target: number;
  readonly weight: number;
}

const ROUNDS = 12;

/**
 * Logistic regression with a ridge penalty for each coefficient, by Newton's method. The curvature is
 * taken once, at its upper bound: every round is then a single pass, and none can overshoot.
 */
export function fitLogisticRegression(
  observations: readonly Observation[],
  penalties: readonly number[],
): number[] {
  const coefficients = penalties.map(() => 0);
  const factor = cholesky(curvatureBound(observations, penalties));
  for (let round = 0; round < ROUNDS; round++) {
    const slope = penalties.map((penalty, i) => penalty * coefficients[i]!);
    for (const { values, offset, target, weight } of observations) {
      const error = weight * (sigmoid(offset + weightedSum(values, coefficients)) - target);
      for (let i = 0; i < slope.length; i++) slope[i]! += error * values[i]!;
    }
    for (const [i, change] of solve(factor, slope).entries()) coefficients[i]! -= change;
  }
  return coefficients;
}

export function weightedSum(values: ArrayLike<number>, coefficients: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < coefficients.length; i++) total += values[i]! * coefficients[i]!;
  return total;
}

/** The lower triangle of `XᵀWX / 4`, plus the penalties. */
function curvatureBound(observations: readonly Observation[], penalties: readonly number[]): Float64Array[] {
  const rows = penalties.map((penalty, i) => new Float64Array(i + 1).fill(penalty, i));
  for (const { values, weight } of observations) {
    for (let i = 0; i < rows.length; i++) {
      const scaled = (weight * values[i]!) / 4;
      if (scaled === 0) continue;
      const row = rows[i]!;
      for (let j = 0; j <= i; j++) row[j]! += scaled * values[j]!;
    }
  }
  return rows;
}

/** Overwrites a lower triangle with `L`, where the matrix is `LLᵀ`. */
function cholesky(rows: Float64Array[]): Float64Array[] {
  for (const [i, row] of rows.entries()) {
    for (let j = 0; j <= i; j++) {
      const rest = row[j]! - weightedSum(row, rows[j]!.subarray(0, j));
      row[j] = j === i ? Math.sqrt(rest) : rest / rows[j]![j]!;
    }
  }
  return rows;
}

function solve(factor: readonly Float64Array[], right: readonly number[]): number[] {
  const x: number[] = [];
  for (const [i, row] of factor.entries()) x.push((right[i]! - weightedSum(row, x)) / row[i]!);
  for (let i = x.length - 1; i >= 0; i--) {
    x[i]! /= factor[i]![i]!;
    for (let j = 0; j < i; j++) x[j]! -= factor[i]![j]! * x[i]!;
  }
  return x;
}
