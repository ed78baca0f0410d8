import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitLandscapes } from '../../../src/models/landscape/fit.ts';
import { buildLandscape, mixedTasks } from '../../../src/models/landscape/landscape.ts';
import { createMatcher, pooledRegion } from '../../../src/models/landscape/matcher.ts';
import { regionsAlong } from '../../../src/models/landscape/overlay.ts';
import { keySets, naiveSimilarity } from './naive.ts';

const keysOf = (runs) => runs.flatMap((run) => run.steps.map((step) => step.keys));

function naiveLibraries(runs) {
  const found = { trap: new Set(), core: new Set() };
  for (const own of mixedTasks(runs).values()) {
    const { terrain, overlay } = buildLandscape(own);
    for (const [block, steps] of terrain.blocks.entries()) {
      for (const step of steps) found[overlay.regions[block]]?.add(keysOf(own)[step].join());
    }
  }
  const only = (own, other) => [...own].filter((set) => !other.has(set) && !set.includes('ACTION:other'));
  return [only(found.trap, found.core), only(found.core, found.trap)].map((sets) =>
    sets.map((set) => set.split(',')),
  );
}

function naiveRegion(own, query) {
  const { terrain, overlay } = buildLandscape(own);
  const similarity = naiveSimilarity(keysOf(own));
  const scores = keysOf(own).map((keys) => similarity(query, keys));
  const best = Math.max(0.35, ...scores);
  const tied = regionsAlong(terrain.paths.flat(), overlay).filter((_, step) => scores[step] === best);
  const votes = (region) => tied.filter((other) => other === region).length;
  if (votes('trap') > Math.max(votes('core'), votes(null))) return 'trap';
  return votes('core') > Math.max(votes('trap'), votes(null)) ? 'core' : null;
}

const runs = fc.array(
  fc.record({
    task_id: fc.constantFrom('a', 'a', '__proto__', undefined),
    outcome: fc.constantFrom(0, 1, 0, 1, undefined),
    steps: fc.array(fc.record({ keys: keySets }), { maxLength: 10 }),
  }),
  { minLength: 6, maxLength: 16 },
);
const queries = fc.array(
  fc.tuple(keySets, fc.subarray(['OBS:never seen'])).map((parts) => parts.flat()),
  { minLength: 4, maxLength: 4 },
);

test('a saved model matches as the naive method does, on known tasks and on new ones', () => {
  const regions = new Set();
  const property = fc.property(runs, queries, (learned, asked) => {
    const matcher = createMatcher(JSON.parse(JSON.stringify(fitLandscapes(learned))));
    const similarity = naiveSimilarity(keysOf(learned));
    const libraries = naiveLibraries(learned);
    for (const query of [...asked, asked[0]]) {
      const [trap, core] = libraries.map((sets) => Math.max(0, ...sets.map((set) => similarity(query, set))));
      const pooled = { region: pooledRegion(trap, core), trap_similarity: trap, core_similarity: core };
      expect(matcher.match([...query, 'PHASE:late'], 'new')).toEqual(pooled);
      for (const [task, own] of mixedTasks(learned)) {
        const region = naiveRegion(own, query);
        expect(matcher.match(query, task)).toEqual({ ...pooled, region });
        regions.add(region);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 120 });
  expect(regions).toEqual(new Set(['trap', 'core', null]));
});

test.each([
  [0.35, 0.32, 'trap'],
  [0.349, 0, null],
  [0.5, 0.471, null],
  [0.4, 0.43, 'core'],
])('trap similarity %s beside core similarity %s is region %s', (trap, core, region) => {
  expect(pooledRegion(trap, core)).toBe(region);
});

test('without per-task landscapes the pooled libraries still answer', () => {
  const run = (outcome, key) => ({ task_id: 't', outcome, steps: Array(21).fill({ keys: [key] }) });
  const matcher = createMatcher(fitLandscapes([run(1, 'good'), run(0, 'bad')], { perTask: false }));
  expect(matcher.hasLandscape('t')).toBe(false);
  expect(matcher.match(['bad'], 't')).toEqual({ region: 'trap', trap_similarity: 1, core_similarity: 0 });
});
