import { z } from 'zod';
import { several } from './filter.ts';
import { runInfoSchema, stepRecordSchema } from './run-file.ts';

/** The longest run that routing judges as a probe. */
export const PROBE_STEPS = 2000;
const MOST_CANDIDATES = 100;

const dollars = z.number().min(0).max(1e9);

export const objectiveSchema = z.strictObject({
  pass_value_usd: dollars
    .positive()
    .optional()
    .describe("What a pass is worth. By default ten times the dearest candidate's usual cost"),
  max_cost_usd: dollars.optional().describe('Rule out what is expected to cost more'),
  min_success: z.number().min(0).max(1).optional().describe('Rule out what is less likely to pass'),
  spec: z.string().max(20_000).optional().describe('A reward spec to fit: its name, or its YAML'),
  fit_value_usd: dollars
    .optional()
    .describe('What a full score under the spec is worth. By default a fifth of a pass'),
});

export const routeRequestSchema = z
  .strictObject({
    ...runInfoSchema.pick({ task_id: true, attributes: true, agent: true, cost_usd: true }).shape,
    candidates: several(z.string().min(1))
      .refine(({ length }) => length > 0 && length <= MOST_CANDIDATES, `expected 1 to ${MOST_CANDIDATES}`)
      .optional()
      .describe('The agents to choose from. By default all that the model knows'),
    objective: objectiveSchema.prefault({}),
    run_id: z.string().optional().describe('A stored run to take as the probe'),
    steps: z.array(stepRecordSchema).min(1).max(PROBE_STEPS).optional().describe('The steps of a probe'),
  })
  .refine(({ run_id, steps }) => run_id === undefined || !steps, 'give run_id or steps, not both');

export type Objective = z.output<typeof objectiveSchema>;
export type RouteRequest = z.output<typeof routeRequestSchema>;

const candidateSchema = z.object({
  agent: z.string(),
  success: z.number().nullable().describe('The chance that a fresh run passes. Null without enough outcomes'),
  cost_usd: z.number().nullable().describe('The expected cost of that run'),
  fit: z.number().nullable().describe("The mean score of the agent's recent runs under the spec"),
  value: z.number().nullable().describe('What the ranking goes by, in passes: success and fit, less cost'),
  runs: z.int().describe("The agent's runs with an outcome that the model learned from"),
  task_runs: z.int().describe('Those of them on this task'),
  eligible: z.boolean(),
});

export const routingSchema = z.object({
  decision: z.enum(['choose', 'continue', 'escalate', 'stop']),
  agent: z.string().nullable().describe('The agent chosen, or to escalate to'),
  basis: z.enum(['task', 'agents', 'none']).describe('Whose outcomes the chances of success rest on'),
  reasons: z.array(z.string()),
  ranking: z.array(candidateSchema),
  probe: z
    .object({
      steps: z.int(),
      behaves_like: z.string().describe('A known agent, or unknown'),
      risk: z.number().nullable(),
      spent_usd: z.number().nullable(),
    })
    .nullable(),
  model_id: z.string(),
});

export type Candidate = z.output<typeof candidateSchema>;
export type Routing = z.output<typeof routingSchema>;
