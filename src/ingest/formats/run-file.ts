import { checked } from '../../domain/checked.ts';
import type { RawCall, RawEvent } from '../../domain/event.ts';
import { LIMITS } from '../../domain/limits.ts';
import { type Run, UNKNOWN_AGENT } from '../../domain/run.ts';
import { type RunRecord, runRecordSchema, type StepRecord } from '../../domain/run-file.ts';
import type { Step } from '../../domain/step.ts';
import { has } from './fields.ts';
import type { Format } from './format.ts';

const POSITION_DIGITS = String(LIMITS.steps_per_run).length;

/** An id for each step: its own where that is new, else one made from its position, which sorts in order. */
export function stepIds(steps: readonly StepRecord[]): string[] {
  const declared = new Set(steps.map((step) => step.id));
  const unused = new Set(declared);
  return steps.map(({ id }, position) => {
    if (id !== undefined && unused.delete(id)) return id;
    let made = `step-${String(position).padStart(POSITION_DIGITS, '0')}`;
    while (declared.has(made)) made += '+';
    return made;
  });
}

/** `id` stands in for the record's own. */
export function eventOfStep(
  run_id: string,
  record: StepRecord,
  source: 'file' | 'api',
  id = record.id,
): RawCall & { run_id: string } {
  const time = record.time === undefined ? undefined : Date.parse(record.time);
  return { kind: 'call', run_id, source, ...record, id, time };
}

export function eventsOfRun(record: RunRecord): RawEvent[] {
  const { run_id, steps, ...info } = record;
  const ids = stepIds(steps);
  const calls = steps.map((step, seq) => Object.assign(eventOfStep(run_id, step, 'file', ids[seq]), { seq }));
  return [{ kind: 'info', run_id, info }, ...calls, { kind: 'end', run_id }];
}

function recordOfStep(step: Step): StepRecord {
  return {
    id: step.id,
    tool: step.tool,
    ...step.text,
    exit_code: step.exit_code,
    failed: step.failed,
    time: step.time === undefined ? undefined : new Date(step.time).toISOString(),
    lane: step.lane,
    turn: step.turn,
    tokens_in: step.tokens_in,
    tokens_out: step.tokens_out,
    cost_usd: step.cost_usd,
    facts: { call: step.call, result: step.result },
  };
}

/** Each step carries its facts, so the verdicts come out the same although its text was cut or dropped. */
export function recordOfRun(run: Run): RunRecord {
  return {
    run_id: run.run_id,
    task_id: run.task_id,
    benchmark: run.benchmark,
    agent: run.agent === UNKNOWN_AGENT ? undefined : run.agent,
    scaffold: run.scaffold,
    model: run.model,
    outcome: run.outcome,
    cost_usd: run.cost_usd,
    tokens_in: run.tokens_in,
    tokens_out: run.tokens_out,
    task_text: run.task_text,
    attributes: run.attributes,
    steps: run.steps.map(recordOfStep),
  };
}

export const runFile: Format = {
  name: 'run-file',
  recognises: (value) =>
    has(value, 'steps') && ('run_id' in value || (Array.isArray(value.steps) && has(value.steps[0], 'tool'))),
  open: () => ({ take: (value) => [checked(runRecordSchema, value, 'not a valid run')] }),
};
