import { checked } from '../../domain/checked.ts';
import type { RawCall } from '../../domain/event.ts';
import { factsSchema } from '../../domain/facts.ts';
import type { Fields } from '../otlp/record.ts';
import { spellingsOf } from './run-info.ts';
import { asAmount, asFlag, asName, asNumber, asString, decoded, firstOf } from './values.ts';

/** A run-file step's fields that the GenAI conventions have no name for. */
export const STEP_KEYS = {
  seq: 'trapline.step.seq',
  failed: 'trapline.step.failed',
  output_tail: 'trapline.step.output_tail',
  thought: 'trapline.step.thought',
  lane: 'trapline.step.lane',
  turn: 'trapline.step.turn',
  tokens_in: 'trapline.step.tokens_in',
  tokens_out: 'trapline.step.tokens_out',
  cost_usd: 'trapline.step.cost_usd',
  facts: 'trapline.step.facts',
} as const;

const SPELLINGS = spellingsOf(STEP_KEYS, 'trapline.');

/** Adds what a tool span's `trapline.*` attributes declare. Tokens and cost without `step.` are the run's. */
export function addStepFields(call: Omit<RawCall, 'kind'>, fields: Fields): void {
  call.seq = asNumber(firstOf(fields, SPELLINGS.seq));
  call.failed = asFlag(firstOf(fields, SPELLINGS.failed)) ?? call.failed;
  call.output_tail = asString(firstOf(fields, SPELLINGS.output_tail));
  call.thought = asString(firstOf(fields, SPELLINGS.thought));
  call.lane = asName(firstOf(fields, SPELLINGS.lane)) ?? call.lane;
  call.turn = asName(firstOf(fields, SPELLINGS.turn)) ?? call.turn;
  call.tokens_in = asAmount(fields.get(STEP_KEYS.tokens_in));
  call.tokens_out = asAmount(fields.get(STEP_KEYS.tokens_out));
  call.cost_usd = asAmount(fields.get(STEP_KEYS.cost_usd));
  const facts = decoded(fields.get(STEP_KEYS.facts));
  if (facts !== undefined) call.facts = checked(factsSchema, facts, STEP_KEYS.facts);
}
