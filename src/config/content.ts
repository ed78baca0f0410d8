import { z } from 'zod';
import { ATOMS } from '../domain/atom.ts';

/** How steps are signed, and how much of their text is kept. */
export const contentShape = {
  content: z.enum(['full', 'commands', 'none']).default('full'),
  tools: z.record(z.string(), z.enum(ATOMS)).default({}),
};
