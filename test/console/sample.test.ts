import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runsPerAgent, tasksWithin } from '../../src/console/api/sample.ts';
import { sum } from '../../src/stats/mean.ts';

const tallies = fc.array(
  fc
    .tuple(fc.integer({ min: 1, max: 50_000 }), fc.integer({ min: 1, max: 200 }))
    .map(([runs, length]) => ({ runs, steps: runs * length })),
  { minLength: 1, maxLength: 20 },
);

test('a small store is read whole, and a busy agent does not crowd out a quiet one', () => {
  const quiet = { runs: 30, steps: 600 };
  expect(runsPerAgent([quiet], 10_000)).toBeUndefined();
  expect(runsPerAgent([quiet, { runs: 90_000, steps: 1_800_000 }], 10_000)).toBe(200);
});

test('a sample of runs stays within its budget', () => {
  const fits = (agents) => {
    const most = runsPerAgent(agents, 10_000) ?? Infinity;
    return sum(agents.map(({ runs, steps }) => (Math.min(runs, most) * steps) / runs)) <= 10_000;
  };
  fc.assert(fc.property(tallies, fits), { seed: 1 });
});

test('tasks are taken whole, unless the first alone is too large', () => {
  const task = (runs) => ({ runs, steps: 20 * runs });
  expect(tasksWithin([task(20), task(15), task(10)], 1000)).toEqual({ tasks: 2, runs: 35 });
  expect(tasksWithin([task(500), task(2)], 1000)).toEqual({ tasks: 1, runs: 40 });
});
