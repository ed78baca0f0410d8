import { pseudonymOf } from '../../domain/pseudonym.ts';
import type { Attributes, RunInfo } from '../../domain/run.ts';
import type { Fields } from '../otlp/record.ts';
import { asAmount, asName, asString } from './values.ts';

/** The run file's fields that the GenAI conventions have no name for. */
export const RUN_KEYS = {
  task_id: 'trapline.task.id',
  task_text: 'trapline.task.text',
  benchmark: 'trapline.benchmark',
  scaffold: 'trapline.scaffold',
  model: 'trapline.model',
  outcome: 'trapline.outcome',
  tokens_in: 'trapline.tokens_in',
  tokens_out: 'trapline.tokens_out',
  cost_usd: 'trapline.cost_usd',
  ended: 'trapline.run.ended',
} as const;

export const ATTRIBUTE_PREFIX = 'trapline.attribute.';

/** Where OpenTelemetry's conventions and the agents put a run's attributes, best first. */
const WELL_KNOWN = Object.entries({
  repository: ['vcs.repository.url.full', 'vcs.repository.name', 'repository'],
  branch: ['vcs.ref.head.name', 'vcs.repository.ref.name', 'branch'],
  commit: ['vcs.ref.head.revision', 'vcs.repository.ref.revision', 'commit'],
  team: ['team.name', 'team.id', 'team'],
  user: ['user.email', 'user.account_id', 'enduser.id', 'user.id', 'user.name', 'installation.id'],
  version: ['gen_ai.agent.version', 'app.version'],
}).flatMap(([name, keys]) => keys.map((key, rank) => [key, { name, rank }] as const));
const PLACES = new Map(WELL_KNOWN);

/** A user who is named outright keeps that name, unless it is an e-mail address. */
export function declaredAttribute(name: string, value: string): string {
  return name === 'user' && value.includes('@') ? pseudonymOf(value) : value;
}

/** The attributes given as `trapline.attribute.NAME`. */
function declaredAttributes(fields: Fields): Attributes | undefined {
  const pairs: [string, string][] = [];
  for (const key of fields.keys()) {
    const value = key.startsWith(ATTRIBUTE_PREFIX) && asName(fields.get(key));
    if (!value) continue;
    const name = key.slice(ATTRIBUTE_PREFIX.length);
    pairs.push([name, declaredAttribute(name, value)]);
  }
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** The attributes that well-known keys imply. */
export function impliedAttributes(fields: Fields): Attributes | undefined {
  let attributes: Record<string, string> | undefined;
  const ranks: Record<string, number> = {};
  for (const key of fields.keys()) {
    const place = PLACES.get(key);
    const value = place && place.rank < (ranks[place.name] ?? Infinity) && asName(fields.get(key));
    if (!value) continue;
    ranks[place.name] = place.rank;
    attributes ??= {};
    attributes[place.name] = place.name === 'user' ? pseudonymOf(value) : value;
  }
  return attributes;
}

export function asOutcome(value: unknown): number | undefined {
  const outcome = asAmount(typeof value === 'boolean' ? Number(value) : value);
  return outcome !== undefined && outcome <= 1 ? outcome : undefined;
}

/** What a record's or a resource's `trapline.*` attributes declare, in any dialect. */
export function declaredInfo(fields: Fields): RunInfo {
  return {
    task_id: asName(fields.get(RUN_KEYS.task_id)),
    task_text: asString(fields.get(RUN_KEYS.task_text)),
    benchmark: asName(fields.get(RUN_KEYS.benchmark)),
    scaffold: asName(fields.get(RUN_KEYS.scaffold)),
    model: asName(fields.get(RUN_KEYS.model)),
    outcome: asOutcome(fields.get(RUN_KEYS.outcome)),
    tokens_in: asAmount(fields.get(RUN_KEYS.tokens_in)),
    tokens_out: asAmount(fields.get(RUN_KEYS.tokens_out)),
    cost_usd: asAmount(fields.get(RUN_KEYS.cost_usd)),
    attributes: declaredAttributes(fields),
  };
}

export function agentInfo(agent: string | undefined, stated: unknown): RunInfo {
  const version = asName(stated);
  return { agent, attributes: version === undefined ? undefined : { version } };
}
