import fc from 'fast-check';
import { expect, test } from 'vitest';
import { biconnectedComponents } from '../../../src/models/landscape/biconnected.ts';
import { eventsOf } from '../../../src/models/landscape/events.ts';
import { groupFamilies } from '../../../src/models/landscape/families.ts';
import { countEdges, mutualNeighbours } from '../../../src/models/landscape/neighbours.ts';
import { overlayOutcomes } from '../../../src/models/landscape/overlay.ts';
import { buildTerrain } from '../../../src/models/landscape/terrain.ts';
import { keySets, naiveComponents, naiveEdges } from './naive.ts';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const asSet = (lists) => lists.map(String).sort();

test('edges and components are those of the naive method, whichever keys count as rare', () => {
  const tasks = fc.array(keySets, { maxLength: 40, size: 'max' });
  const property = fc.property(tasks, fc.integer({ min: 1, max: 6 }), fc.nat(6), (steps, k, rareHolders) => {
    const joins = mutualNeighbours(groupFamilies(steps, rareHolders), k);
    const edges = naiveEdges(steps, k);
    expect(countEdges(joins)).toBe(edges.length);
    expect(asSet(biconnectedComponents(steps.length, joins))).toEqual(
      asSet(naiveComponents(steps.length, edges)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('thousands of runs that all tie make millions of edges from a linear number of joins', () => {
  const scratchFile = (run) =>
    ['create_file', 'run_code'].map((atom) => [`ACTION:${atom}`, `FILE_PATH:${run}.py`]);
  const steps = times(4000, scratchFile).flat();
  const joins = mutualNeighbours(groupFamilies(steps), 6);
  expect(countEdges(joins)).toBe(4000 * 3999 + 4000);
  expect(joins.length).toBeLessThan(steps.length);
  expect(biconnectedComponents(steps.length, joins).map((component) => component.length)).toEqual([8000]);
});

test('a chain far longer than the call stack is searched', () => {
  expect(
    biconnectedComponents(
      50_001,
      times(50_000, (i) => [[i], [i + 1]]),
    ),
  ).toHaveLength(50_000);
});

const twoWays = buildTerrain([times(3, () => ['good']), times(3, () => ['bad'])]);

test('continuous outcomes count against the best of the task', () => {
  const overlay = overlayOutcomes(twoWays, [0.4, 0]);
  expect(overlay).toEqual({ seeds: [0.25, -0.25], field: [1, -1], regions: ['core', 'trap'] });
});

test('blocks that every run visits at an even pass rate are neither core nor trap', () => {
  const terrain = buildTerrain(times(4, () => [['a'], ['b']]));
  expect(overlayOutcomes(terrain, [1, 0, 1, 0]).regions).toEqual([null, null]);
});

test('repair is a core after a trap', () => {
  expect(eventsOf(['core', null, 'trap'])).toEqual({ access: true, trap: true, repair: false });
  expect(eventsOf(['core', 'trap', null, 'core']).repair).toBe(true);
  expect(eventsOf([null])).toEqual({ access: false, trap: false, repair: false });
});
