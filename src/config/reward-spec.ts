import { z } from 'zod';
import { ATOMS } from '../domain/atom.ts';

const atom = z.enum(ATOMS);
/** The paper writes both `edit` and `{atom: edit}`. */
const listed = z.preprocess((item) => (item instanceof Object && 'atom' in item ? item.atom : item), atom);
const atoms = z.array(listed).min(1);

const requirementShape = {
  name: z.string().min(1),
  description: z.string().optional(),
  require_any: atoms.optional(),
  require_sequence: atoms.optional(),
  require_absent_before: atoms.optional(),
  pattern: atoms.optional(),
  /** A pattern in Trapline's own language. */
  match: z.string().optional(),
  contiguous: z.boolean().optional(),
  min_occurrences: z.int().positive().optional(),
  max_gap: z.int().positive().optional(),
  before_first: atom.optional(),
};

const rewarded = z.strictObject({ ...requirementShape, reward: z.number().nonnegative() });
const penalised = z.strictObject({ ...requirementShape, penalty: z.number().nonnegative() });

/** A procedural reward, in ProcGrep's YAML form. */
export const rewardSpecSchema = z
  .strictObject({
    name: z.string().min(1).optional(),
    description: z.string().optional(),
    phases: z.array(rewarded).max(100).default([]),
    bonuses: z.array(rewarded).max(100).default([]),
    penalties: z.array(penalised).max(100).default([]),
    floor: z.number().default(0),
    ceiling: z.number().default(1),
  })
  .refine((spec) => spec.floor < spec.ceiling, 'floor must be below ceiling')
  .refine((spec) => spec.phases.length + spec.bonuses.length + spec.penalties.length > 0, {
    error: 'expected at least one of phases, bonuses and penalties',
  });

export type RewardSpec = z.output<typeof rewardSpecSchema>;
export type Requirement = z.output<z.ZodObject<typeof requirementShape>>;

export const BUILT_IN_SPECS = ['best_practice', 'test_driven', 'patch_driven'] as const;
export type BuiltInSpec = (typeof BUILT_IN_SPECS)[number];
