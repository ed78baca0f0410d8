import { z } from 'zod';

/** All that verdicts depend on. A run keeps the settings that it began with. */
export const judgingShape = {
  recovery: z
    .strictObject({ mode: z.enum(['off', 'note', 'hot', 'experiment']).default('off') })
    .prefault({}),
};

export const judgingSchema = z.object(judgingShape);
export type Judging = z.output<typeof judgingSchema>;
