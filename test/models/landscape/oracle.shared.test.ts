import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventsOf } from '../../../src/models/landscape/events.ts';
import { buildLandscape } from '../../../src/models/landscape/landscape.ts';
import { regionsAlong } from '../../../src/models/landscape/overlay.ts';
import { withoutPhase } from '../../../src/models/landscape/steps.ts';
import { round } from '../../../src/stats/round.ts';
import { shared } from '../../support/shared.ts';

const lines = readFileSync(shared('oracle', 'landscapes.jsonl'), 'utf8').trim().split('\n');

test.each(lines.map((line) => JSON.parse(line)))(
  'every stage of $task is as expected',
  ({ runs, expected }) => {
    const { terrain, overlay } = buildLandscape(
      runs.map(({ outcome, steps }) => ({
        outcome,
        steps: steps.map((keys) => ({ keys: withoutPhase(keys) })),
      })),
    );
    const blocksIn = (region) =>
      [...overlay.regions.keys()].filter((block) => overlay.regions[block] === region);

    expect(terrain.steps.map((keys) => keys.toSorted())).toEqual(runs.flatMap((run) => run.steps));
    expect({
      edges: terrain.edges,
      gates: terrain.gates,
      blocks: terrain.blocks,
      seed: overlay.seeds.map((seed) => round(seed, 9)),
      field: overlay.field,
      core: blocksIn('core'),
      trap: blocksIn('trap'),
      events: terrain.paths.map((path) => eventsOf(regionsAlong(path, overlay))),
    }).toEqual(expected);
  },
);
