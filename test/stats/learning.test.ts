import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitForest } from '../../src/stats/boosted-trees.ts';
import { openForest } from '../../src/stats/forest.ts';
import { tally } from '../../src/stats/group.ts';
import { logit, sigmoid } from '../../src/stats/logistic.ts';
import { logisticShift } from '../../src/stats/logistic-shift.ts';
import { share, sum } from '../../src/stats/mean.ts';
import { classify, fitNetwork } from '../../src/stats/network.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { sampleAgents, sampleTasks } from '../../src/stats/sample-runs.ts';
import { splitsWithinTask } from '../../src/stats/splits-within-task.ts';
import { topIndices } from '../../src/stats/top.ts';
import { upperBound } from '../../src/stats/upper-bound.ts';

const SEEDED = { seed: 3 };
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

test('topIndices agrees with a stable sort', () => {
  const property = fc.property(fc.array(fc.nat(5)), fc.nat(4), (values, count) => {
    const sorted = [...values.keys()].sort((a, b) => values[b] - values[a]);
    expect(topIndices(values, count)).toEqual(sorted.slice(0, count));
  });
  fc.assert(property, SEEDED);
});

test('a logistic shift finds the log odds, and its prior holds back a single outcome', () => {
  const outcomes = times(1000, (i) => ({ offset: -1, happened: i % 4 > 0 }));
  expect(logisticShift(outcomes, 100)).toBeCloseTo(logit(0.75) + 1, 2);
  expect(logisticShift([{ offset: 0, happened: true }], 1)).toBeCloseTo(0.4, 1);
});

test('a further draw exceeds the upper bound as often as asked, even from few values', () => {
  const random = seededRandom();
  const exceeded = share(
    times(10_000, () => random() > upperBound(times(25, random), 0.05)),
    Boolean,
  );
  expect(exceeded).toBeCloseTo(0.05, 2);
  expect(upperBound(times(18, random), 0.05)).toBeNull();
});

test('trees learn an interaction, credit its inputs, and keep to a rising input', () => {
  const random = seededRandom();
  const rows = times(4000, () => {
    const inputs = Float32Array.of(random(), random(), random());
    return { inputs, offset: 0, happened: random() < (inputs[0] > 0.5 && inputs[1] < 0.5 ? 0.9 : 0.2) };
  });
  const shiftOf = openForest(fitForest(rows, [true, false, false]));
  const credits = new Float64Array(3);
  expect(sigmoid(shiftOf(Float32Array.of(0.8, 0.2, 0.5), credits))).toBeCloseTo(0.9, 1);
  expect(sigmoid(shiftOf(Float32Array.of(0.8, 0.8, 0.5)))).toBeCloseTo(0.2, 1);
  expect(Math.min(credits[0], credits[1])).toBeGreaterThan(3 * Math.abs(credits[2]));

  const forced = openForest(fitForest(rows, [true, true, false]));
  expect(forced(Float32Array.of(0.8, 0.8, 0.5))).toBeGreaterThan(
    forced(Float32Array.of(0.8, 0.2, 0.5)) - 0.2,
  );
});

test('the network learns exclusive or, which no linear model can', () => {
  const cases = times(4, (i) => ({ on: [0, 1 + (i & 1), 3 + (i >> 1)], label: (i & 1) ^ (i >> 1) }));
  const network = fitNetwork(
    times(2000, (i) => cases[i % 4]),
    5,
    2,
  );
  for (const { on, label } of cases)
    expect(classify(network, on, new Float64Array(2))[label]).toBeGreaterThan(0.8);
});

test('within tasks, each run of a repeated task is tested once, with its task in training', () => {
  const property = fc.property(fc.array(fc.nat(6)), fc.integer({ min: 2, max: 5 }), (tasks, folds) => {
    const runs = tasks.map((task, i) => ({ run_id: `r${i}`, task_id: `t${task}` }));
    const splits = splitsWithinTask(runs, folds);
    const repeated = sum([...tally(tasks).values()].filter((count) => count > 1));
    expect(new Set(splits.flatMap((split) => split.test)).size).toBe(repeated);
    for (const { train, test: tested } of splits) {
      expect(train.length + tested.length).toBe(runs.length);
      expect(tested.every((run) => train.some(({ task_id }) => task_id === run.task_id))).toBe(true);
    }
  });
  fc.assert(property, SEEDED);
});

test('sampling keeps to its budget, whole tasks, and rare agents', () => {
  const runs = times(1000, (i) => ({
    run_id: `r${i}`,
    task_id: `t${i >> 2}`,
    agent: i < 5 ? 'rare' : 'common',
    steps: Array(10),
  }));
  const byTask = sampleTasks(runs, 2000);
  expect([...tally(byTask.map((run) => run.task_id)).values()]).toEqual(Array(50).fill(4));
  expect(sampleTasks(runs.toReversed(), 2000)).toEqual(byTask);
  expect(tally(sampleAgents(runs, 2000).map((run) => run.agent))).toEqual(
    new Map([
      ['rare', 5],
      ['common', 195],
    ]),
  );
});
