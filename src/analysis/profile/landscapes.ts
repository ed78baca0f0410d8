import type { EventName } from '../../models/landscape/events.ts';
import { mixedTasks, terrainOf } from '../../models/landscape/landscape.ts';
import { bootstrapInterval, type Interval } from '../../stats/bootstrap.ts';
import { seededRandom } from '../../stats/random.ts';
import { figure } from '../../stats/round.ts';
import type { Part } from '../parts.ts';
import type { Study } from '../study.ts';
import { fields, intervalCell, roundInterval, table } from '../table.ts';
import { type Reading, readHeldOut, readInSample, readShuffled } from './readings.ts';
import { type Axis, axesOf, contrast, valueOn } from './supply-demand.ts';

export interface Estimate {
  readonly event: EventName;
  readonly tasks: number;
  readonly value: number | null;
  readonly interval: Interval | null;
  readonly shuffled: number | null;
  readonly held_out: number | null;
  readonly held_out_interval: Interval | null;
}

export interface Demand extends Estimate {
  readonly benchmark: string;
}

export interface Landscapes {
  readonly notes: readonly string[];
  readonly tasks: number;
  readonly supply: readonly ({ readonly agent: string } & Estimate)[];
  readonly demand: readonly Demand[];
  readonly demand_within_task: readonly Demand[];
}

const FEWEST_TASKS = 10;

export function tooFewTasks(tasks: number): string[] {
  if (tasks >= FEWEST_TASKS) return [];
  if (tasks === 0) {
    return ['Too few runs: this needs tasks that were run more than once, with different outcomes.'];
  }
  return [`Too few runs to trust this: ${tasks} tasks have mixed outcomes, and it takes ${FEWEST_TASKS}.`];
}

function intervalOf(axis: Axis | undefined): Interval | null {
  return roundInterval(bootstrapInterval(axis?.tasks ?? [], contrast));
}

function measure(study: Study, { folds }: { readonly folds: number }): Landscapes {
  const tasks = [...mixedTasks(study.runs).values()];
  const dealer = seededRandom();
  const inSample: Reading[][] = [];
  const inNoise: Reading[][] = [];
  for (const runs of tasks) {
    const terrain = terrainOf(runs);
    inSample.push(readInSample(runs, terrain));
    inNoise.push(readShuffled(runs, terrain, dealer));
  }
  const seen = axesOf(inSample);
  const noise = axesOf(inNoise);
  const heldOut = axesOf(folds === 0 ? [] : tasks.map((runs, seed) => readHeldOut(runs, folds, seed)));
  const estimates = (kind: Axis['kind']): [string, Estimate][] =>
    [...seen]
      .filter(([, axis]) => axis.kind === kind)
      .map(([key, axis]) => [
        axis.name,
        {
          event: axis.event,
          tasks: axis.tasks.length,
          value: figure(contrast(axis.tasks)),
          interval: intervalOf(axis),
          shuffled: figure(valueOn(noise, key)),
          held_out: figure(valueOn(heldOut, key)),
          held_out_interval: intervalOf(heldOut.get(key)),
        },
      ]);
  const demands = (kind: Axis['kind']): Demand[] =>
    estimates(kind).map(([benchmark, estimate]) => ({ benchmark, ...estimate }));
  return {
    notes: tooFewTasks(tasks.length),
    tasks: tasks.length,
    supply: estimates('supply').map(([agent, estimate]) => ({ agent, ...estimate })),
    demand: demands('demand'),
    demand_within_task: demands('demand_within_task'),
  };
}

const ESTIMATE_COLUMNS = {
  ...fields('event', 'tasks', 'value'),
  '95% interval': (row: Estimate) => intervalCell(row.interval),
  ...fields('shuffled', 'held_out'),
  'its interval': (row: Estimate) => intervalCell(row.held_out_interval),
};

export const landscapes: Part<Landscapes, { readonly folds: number }> = {
  detail: 'facts',
  measure,
  sections({ notes, tasks, supply, demand, demand_within_task }) {
    if (tasks === 0) return [{ title: 'Supply and demand', notes }];
    return [
      table('Supply', supply, { ...fields('agent'), ...ESTIMATE_COLUMNS }, [
        ...notes,
        supply.length > 0
          ? 'How much more often an agent meets each event than the average agent on the same tasks.'
          : 'Too few runs: supply needs two agents on the same task.',
      ]),
      table('Demand', demand, { ...fields('benchmark'), ...ESTIMATE_COLUMNS }, [
        'How much more often passing runs meet each event than failing ones.',
        'Outcomes colour the landscape, so "shuffled" is what the method finds in noise.',
        'Only "held out", from runs that the landscape has not seen, is evidence about new runs.',
      ]),
      table('Demand within tasks', demand_within_task, { ...fields('benchmark'), ...ESTIMATE_COLUMNS }, [
        'The same contrast taken task by task, so that easy and hard tasks are not set against each other.',
      ]),
    ];
  },
};
