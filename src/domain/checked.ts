import type { z } from 'zod';
import { Refusal } from './refusal.ts';

/** Parses `input`, or refuses it with each fault's path. `what` names the input, such as a file. */
export function checked<S extends z.ZodType>(schema: S, input: unknown, what: string): z.output<S> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 5).map((issue) => {
    const path = issue.path.join('.');
    return path === '' ? issue.message : `${path}: ${issue.message}`;
  });
  throw new Refusal('invalid', `${what}: ${faults.join('; ')}`);
}
