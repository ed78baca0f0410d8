import { z } from 'zod';
import { type PartsResult, partOptions, reportOfParts } from '../parts.ts';
import { cost } from './cost.ts';
import { followThrough } from './follow-through.ts';
import { habits } from './habits.ts';
import { landscapes } from './landscapes.ts';
import { passRates } from './pass-rates.ts';
import { sensitivity } from './sensitivity.ts';
import { signatures } from './signatures.ts';
import { spending } from './spending.ts';

const PARTS = {
  habits,
  signatures,
  landscapes,
  sensitivity,
  cost,
  spending,
  pass_rates: passRates,
  follow_through: followThrough,
};

const options = partOptions(PARTS).extend({
  folds: z
    .int()
    .min(0)
    .max(20)
    .refine((folds) => folds !== 1, 'expected 0, or 2 to 20')
    .default(10)
    .describe("Into how many groups a task's runs are split for held-out values. 0 skips them"),
});

export type ProfileResult = PartsResult<typeof PARTS>;

export const report = reportOfParts(options, PARTS);
