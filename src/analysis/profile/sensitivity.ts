import type { EventName } from '../../models/landscape/events.ts';
import { mixedTasks, terrainOf } from '../../models/landscape/landscape.ts';
import { OVERLAY, type OverlaySettings } from '../../models/landscape/overlay.ts';
import { buildTerrain, type Terrain } from '../../models/landscape/terrain.ts';
import { mean } from '../../stats/mean.ts';
import { sample, seededRandom } from '../../stats/random.ts';
import { figure } from '../../stats/round.ts';
import type { Part } from '../parts.ts';
import type { Study } from '../study.ts';
import { fields, table } from '../table.ts';
import { tooFewTasks } from './landscapes.ts';
import { type Reading, readInSample, type TaskRuns } from './readings.ts';
import { type Axis, axesOf, valueOn } from './supply-demand.ts';

/** Another way to read a task, given its usual terrain. */
type Variant = (runs: TaskRuns, usual: Terrain) => Reading[];

function withOverlay(changes: Partial<OverlaySettings>): Variant {
  return (runs, usual) => readInSample(runs, usual, { ...OVERLAY, ...changes });
}

function withNeighbours(k: number): Variant {
  return (runs) => readInSample(runs, terrainOf(runs, k));
}

function withoutChannel(prefix: string): Variant {
  return (runs, usual) => {
    const steps = usual.steps.map((keys) => keys.filter((key) => !key.startsWith(prefix))).values();
    return readInSample(runs, buildTerrain(runs.map((run) => run.steps.map(() => steps.next().value!))));
  };
}

const VARIANTS: Readonly<Record<string, Variant>> = {
  'k 3': withNeighbours(3),
  'k 12': withNeighbours(12),
  'core quantile 0.6': withOverlay({ coreQuantile: 0.6 }),
  'core quantile 0.9': withOverlay({ coreQuantile: 0.9 }),
  'trap quantile 0.1': withOverlay({ trapQuantile: 0.1 }),
  'trap quantile 0.4': withOverlay({ trapQuantile: 0.4 }),
  'smoothing 0': withOverlay({ smoothing: 0 }),
  'smoothing 4': withOverlay({ smoothing: 4 }),
  'diffusion 0': withOverlay({ alpha: 0 }),
  'diffusion 0.85': withOverlay({ alpha: 0.85 }),
  'no TOOL': withoutChannel('TOOL:'),
  'no ACTION': withoutChannel('ACTION:'),
  'no CMD': withoutChannel('CMD:'),
  'no OBS': withoutChannel('OBS:'),
  'no FILE': withoutChannel('FILE_'),
  'no PHASE': withoutChannel('PHASE:'),
};

/** Half of the variants rebuild every graph, so they run on a sample of tasks with about this many steps. */
const STEP_BUDGET = 30_000;
const FEWEST_SAMPLED = 10;

export interface SignCheck {
  readonly kind: Axis['kind'];
  readonly name: string;
  readonly event: EventName;
  readonly value: number | null;
  /** In the order of `variants`. */
  readonly values: readonly (number | null)[];
  readonly survives: boolean;
  readonly changed_by: readonly string[];
}

export interface Sensitivity {
  readonly notes: readonly string[];
  readonly variants: readonly string[];
  readonly signs: readonly SignCheck[];
}

function measure(study: Study): Sensitivity {
  const all = [...mixedTasks(study.runs).values()];
  const stepsPerTask = mean(all.map((runs) => runs.reduce((steps, run) => steps + run.steps.length, 0)));
  const tasks = sample(all, Math.max(FEWEST_SAMPLED, STEP_BUDGET / stepsPerTask), seededRandom());
  const terrains = tasks.map((runs) => terrainOf(runs));
  const [usual, ...varied] = [withOverlay({}), ...Object.values(VARIANTS)].map((variant) =>
    axesOf(tasks.map((runs, i) => variant(runs, terrains[i]!))),
  );
  const variants = Object.keys(VARIANTS);
  const signs = [...usual!].map(([key, { kind, name, event }]) => {
    const value = figure(valueOn(usual!, key));
    const values = varied.map((axes) => figure(valueOn(axes, key)));
    const changed_by = variants.filter((_, i) => Math.sign(values[i] ?? 0) !== Math.sign(value ?? 0));
    return { kind, name, event, value, values, survives: changed_by.length === 0, changed_by };
  });
  const sampled = tasks.length < all.length ? [`On a sample of ${tasks.length} of ${all.length} tasks.`] : [];
  return { notes: [...tooFewTasks(all.length), ...sampled], variants, signs };
}

function extreme(pick: (...values: number[]) => number): (row: SignCheck) => number | null {
  return (row) => figure(pick(...row.values.filter((value) => value !== null)));
}

export const sensitivity: Part<Sensitivity> = {
  detail: 'facts',
  measure,
  sections: ({ notes, variants, signs }) => [
    table(
      'Do the signs survive other settings?',
      signs,
      {
        ...fields('kind', 'name', 'event', 'value'),
        lowest: extreme(Math.min),
        highest: extreme(Math.max),
        ...fields('survives'),
        'changed by': (row) => row.changed_by.join(', '),
      },
      signs.length > 0 ? [...notes, `Tried: ${variants.join(', ')}.`] : notes,
    ),
  ],
};
