import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auroc } from '../../src/stats/auroc.ts';
import { bootstrapInterval } from '../../src/stats/bootstrap.ts';
import { entropy } from '../../src/stats/entropy.ts';
import { falseDiscoveryRates } from '../../src/stats/false-discovery.ts';
import { fisherExact } from '../../src/stats/fisher.ts';
import { foldsByTask, splitsByTask } from '../../src/stats/folds.ts';
import { jsd } from '../../src/stats/jsd.ts';
import { kMeans } from '../../src/stats/k-means.ts';
import { nonNegativeLeastSquares } from '../../src/stats/least-squares.ts';
import { mean, share } from '../../src/stats/mean.ts';
import { twoSidedNormalP } from '../../src/stats/normal.ts';
import { signPermutationTest } from '../../src/stats/permutation.ts';
import { quantile } from '../../src/stats/quantile.ts';
import { seededRandom, shuffled } from '../../src/stats/random.ts';
import { figure } from '../../src/stats/round.ts';
import { compareWithinStrata } from '../../src/stats/stratified.ts';
import { vMeasure } from '../../src/stats/v-measure.ts';
import { wilsonInterval } from '../../src/stats/wilson.ts';

const SEEDED = { seed: 1 };
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const near = (values, digits = 4) => values.map((value) => expect.closeTo(value, digits));

describe('textbook values', () => {
  test('quantiles interpolate', () => {
    expect([0, 0.25, 0.5, 1].map((q) => quantile([10, 1, 4, 2], q))).toEqual([1, 1.75, 3, 10]);
  });

  test('entropy and divergence are in bits', () => {
    expect(entropy([2, 1, 1, 0])).toBe(1.5);
    expect([jsd([1, 0], [0, 5]), jsd([1, 2], [2, 4]), jsd([1, 0], [1, 1])]).toEqual(near([1, 0, 0.31128]));
  });

  test("Wilson's interval", () => {
    expect(wilsonInterval(8, 10)).toEqual(near([0.49016, 0.94332]));
    expect(wilsonInterval(0, 0)).toEqual([0, 1]);
  });

  test("Fisher's test", () => {
    expect([fisherExact(3, 1, 1, 3), fisherExact(1, 9, 11, 3)]).toEqual(near([34 / 70, 0.002759], 6));
  });

  test('the normal tail, near and far', () => {
    expect([0, -1.959964, 3].map(twoSidedNormalP)).toEqual(near([1, 0.05, 0.0026998], 6));
    expect(twoSidedNormalP(8) / 1.2442e-15).toBeCloseTo(1, 3);
  });

  test('sign flips are counted exactly when they are few, and sampled when many', () => {
    expect(signPermutationTest([1, 1, 1, 1, 1, 0])).toBe(1 / 32);
    expect(signPermutationTest([-1, -1, -1, -1, -1], { sides: 2 })).toBe(2 / 32);
    expect(signPermutationTest(times(20, (i) => (i < 14 ? 1 : -1)))).toBeCloseTo(0.0577, 2);
  });

  test('false discovery rates', () => {
    expect(falseDiscoveryRates([0.04, 0.01, 0.5, 0.03])).toEqual(near([0.16 / 3, 0.04, 0.5, 0.16 / 3]));
  });

  test('V-measure', () => {
    expect(vMeasure([...'aabb'], [1, 1, 0, 0]).v).toBe(1);
    expect(vMeasure([...'aabb'], [0, 1, 0, 1]).v).toBe(0);
    expect(Object.values(vMeasure([...'aabb'], [0, 0, 1, 2]))).toEqual(near([1, 2 / 3, 0.8]));
  });

  test('a figure is null where nothing was measured', () => {
    expect([0.12345, -0.0001, mean([]), 1 / 0].map((value) => figure(value))).toEqual([0.123, 0, null, null]);
  });
});

test('AUROC is the share of pairs in the right order', () => {
  const cases = fc.array(fc.record({ score: fc.nat(5), positive: fc.boolean() }));
  const property = fc.property(cases, (items) => {
    const scores = (positive) => items.filter((item) => item.positive === positive).map(({ score }) => score);
    const wins = scores(true).flatMap((a) => scores(false).map((b) => (Math.sign(a - b) + 1) / 2));
    const area = auroc(
      items.map(({ score }) => score),
      items.map(({ positive }) => positive),
    );
    expect(area).toBe(mean(wins));
  });
  fc.assert(property, SEEDED);
});

test('no task is on both sides of a split, and order does not matter', () => {
  const runs = times(60, (i) => ({ run_id: `r${i}`, task_id: i < 50 ? `t${i % 17}` : undefined }));
  const splits = splitsByTask(runs, 5);
  expect(splits.flatMap((split) => split.test)).toHaveLength(60);
  for (const split of splits) {
    const known = new Set(split.train.flatMap((run) => run.task_id ?? []));
    expect(split.test.filter((run) => known.has(run.task_id))).toEqual([]);
  }
  expect(foldsByTask(runs.toReversed(), 5)).toEqual(foldsByTask(runs, 5).toReversed());
});

test('a shuffle gives every order about equally often', () => {
  const random = seededRandom(3);
  const orders = times(6000, () => shuffled([...'abc'], random).join(''));
  const shares = [...new Set(orders)].map((order) => share(orders, (drawn) => drawn === order));
  expect(shares).toHaveLength(6);
  for (const drawn of shares) expect(Math.abs(drawn - 1 / 6)).toBeLessThan(0.02);
});

test('the bootstrap of a mean agrees with the normal interval', () => {
  expect(
    bootstrapInterval(
      times(400, (i) => i % 2),
      mean,
    ),
  ).toEqual(near([0.451, 0.549], 2));
  expect(bootstrapInterval([1], mean)).toBeNull();
});

test('k-means finds groups that lie apart', () => {
  const random = seededRandom();
  const labels = times(90, (i) => i % 3);
  const points = labels.map((label) => ({ indices: [label, 3], values: [1, random() / 2] }));
  expect(vMeasure(labels, kMeans(points, { clusters: 3, dimensions: 4 })).v).toBe(1);
});

test('least squares recovers prices, and never a negative one', () => {
  const rows = times(30, (i) => [i % 5, i % 7, 0]);
  expect(
    nonNegativeLeastSquares(
      rows,
      rows.map(([a, b]) => 2 * a + 0.5 * b),
    ),
  ).toEqual(near([2, 0.5, 0]));
  expect(
    nonNegativeLeastSquares(
      rows,
      rows.map(([a, b]) => 9 * a - b),
    )[1],
  ).toBe(0);
});

describe('a comparison within strata', () => {
  const compare = (strata, clusterOf) =>
    compareWithinStrata(
      strata,
      (item) => item.outcome,
      clusterOf,
    )(new Set(strata.flat().filter((item) => item.exposed)));
  const stratum = (name, exposed, outcome) =>
    times(100, (i) => ({ id: name + i, exposed: exposed(i), outcome: Number(outcome(i)) }));

  test('is not fooled by a stratum that has more of both', () => {
    const strong = stratum(
      'a',
      (i) => i < 80,
      (i) => i % 10 < 9,
    );
    const weak = stratum(
      'b',
      (i) => i < 20,
      (i) => i % 10 < 1,
    );
    expect(compare([strong, weak], (item) => item.id)).toEqual({
      difference: expect.closeTo(0),
      p: expect.closeTo(1),
    });
  });

  test('finds a real effect, unless it all comes from two clusters', () => {
    const items = stratum(
      'a',
      (i) => i < 50,
      (i) => i % 10 < (i < 50 ? 8 : 2),
    );
    expect(compare([items], (item) => item.id)).toEqual({
      difference: expect.closeTo(0.6),
      p: expect.closeTo(0, 6),
    });
    expect(compare([items], (item) => String(item.exposed)).p).toBeGreaterThan(0.1);
  });
});
