import { z } from 'zod';

export const notifyShape = {
  public_url: z.url().optional(),
  webhooks: z.array(z.strictObject({ url: z.url() })).default([]),
};
