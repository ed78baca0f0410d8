import { z } from 'zod';

export const kafkaSchema = z.strictObject({ prefix: z.string().default('trapline') });
