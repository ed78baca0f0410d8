import { z } from 'zod';
import type { Attributes } from '../../domain/run.ts';

const BOUND = /^([^<>]+)([<>]=?) *(-?\d+(?:\.\d+)?)$/;

export const boundSchema = z
  .string()
  .regex(BOUND, 'expected a bound on an attribute, such as "difficulty>3"');

/** A run that lacks the attribute, or has no number in it, is outside every bound. */
export function boundTest(bound: string): (attributes: Attributes) => boolean {
  const [, name, relation, number] = BOUND.exec(bound)!;
  const attribute = name!.trim();
  return (attributes) => {
    const excess = Number(attributes[attribute] || Number.NaN) - Number(number);
    if (excess === 0) return relation!.endsWith('=');
    return relation!.startsWith('>') ? excess > 0 : excess < 0;
  };
}
