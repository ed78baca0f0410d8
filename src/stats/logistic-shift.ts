import { clamp } from './clamp.ts';
import { sigmoid } from './logistic.ts';

export interface Outcome {
  /** The log odds without the effect. */
  readonly offset: number;
  readonly happened: boolean;
  /** How much of the effect applies. 1 by default. */
  readonly exposure?: number;
  readonly weight?: number;
}

const MOST_ROUNDS = 20;
const CLOSE_ENOUGH = 0.01;

/** The most probable effect on the log odds, under a normal prior around 0, by Newton's method. */
export function logisticShift(outcomes: readonly Outcome[], variance: number): number {
  let effect = 0;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    let slope = effect / variance;
    let curvature = 1 / variance;
    for (const { offset, happened, exposure = 1, weight = 1 } of outcomes) {
      const chance = sigmoid(offset + exposure * effect);
      slope += weight * exposure * (chance - Number(happened));
      curvature += weight * exposure * exposure * chance * (1 - chance);
    }
    // Where the curve is flat a full step would overshoot.
    const change = clamp(slope / curvature, -1, 1);
    effect -= change;
    if (Math.abs(change) < CLOSE_ENOUGH) break;
  }
  return effect;
}
