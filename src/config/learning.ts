import { z } from 'zod';

export const learningSchema = z.strictObject({
  enabled: z.boolean().default(true),
  /** The wait before the first look at the store, and the least between two. */
  interval_seconds: z.number().positive().default(300),
  /** The most of the time that learning may take. */
  time_share: z.number().positive().max(1).default(0.05),
  min_runs: z.int().min(20).default(50),
  /** New runs and outcomes that make it worth learning again. */
  min_new: z.int().positive().default(20),
  max_steps: z.int().min(1000).default(150_000),
  heap_mb: z.int().min(16).default(1024),
  keep_versions: z.int().positive().default(10),
});

export type Learning = z.output<typeof learningSchema>;
