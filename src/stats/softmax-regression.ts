import { softmax } from './logistic.ts';
import { seededRandom, shuffled } from './random.ts';

/** A set of inputs that are on, each with the same strength. */
export interface SetExample {
  readonly on: ArrayLike<number>;
  readonly strength: number;
  readonly label: number;
}

const EPOCHS = 6;
const RATE = 1;
const DROPOUT = 0.5;
/** A class this close to its label teaches nothing, and skipping it saves most of the work. */
const NEGLIGIBLE = 0.002;

/**
 * Multinomial logistic regression by AdaGrad. Hiding inputs at random takes the place of a penalty: it
 * spreads the weight over all the inputs that tell the same story. Gives a row of weights for each input.
 */
export function fitSoftmaxRegression(
  examples: readonly SetExample[],
  inputCount: number,
  classCount: number,
): Float32Array {
  const random = seededRandom();
  const weights = new Float32Array(inputCount * classCount);
  const effort = new Float32Array(weights.length).fill(0.1);
  const errors = new Float64Array(classCount);
  const rows: number[] = [];
  let remaining = EPOCHS * examples.length;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { on, strength, label } of shuffled(examples, random)) {
      const rate = (RATE * remaining--) / (EPOCHS * examples.length);
      const gain = strength / (1 - DROPOUT);
      rows.length = 0;
      for (let i = 0; i < on.length; i++) if (random() >= DROPOUT) rows.push(on[i]! * classCount);
      errors.fill(0);
      for (const row of rows) for (let c = 0; c < classCount; c++) errors[c]! += gain * weights[row + c]!;
      softmax(errors)[label]! -= 1;
      for (let c = 0; c < classCount; c++) {
        if (Math.abs(errors[c]!) < NEGLIGIBLE) continue;
        const slope = gain * errors[c]!;
        for (const row of rows) {
          effort[row + c]! += slope * slope;
          weights[row + c]! -= (rate * slope) / Math.sqrt(effort[row + c]!);
        }
      }
    }
  }
  return weights;
}
