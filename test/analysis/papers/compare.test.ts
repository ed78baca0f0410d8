import { expect, test } from 'vitest';
import { report } from '../../../src/analysis/compare/report.ts';
import { randomIndex, seededRandom } from '../../../src/stats/random.ts';
import { CAREFUL, HASTY, notesOf, resultOf, rivals, runOf, times } from './runs.ts';

const part = (name, runs, options = {}) => resultOf(report, runs, { part: name, ...options })[name];

test('two names for one behaviour stay within the noise floor, and another behaviour does not', () => {
  const random = seededRandom();
  const drawn = (agent, atoms) =>
    times(60, () => runOf(times(15, () => atoms[randomIndex(3, random)]).join(' '), { agent }));
  const usual = ['edit', 'read_file', 'run_test'];
  const runs = [...drawn('a', usual), ...drawn('b', usual), ...drawn('c', ['edit', 'edit', 'run_test'])];
  const { jsd, pairs, noise_floor } = part('divergence', runs, { size: 30 });
  expect(pairs.map(({ a, b, beyond_noise }) => `${a}${b} ${beyond_noise}`).sort()).toEqual([
    'ab false',
    'ac true',
    'bc true',
  ]);
  expect([jsd[0][0], jsd[0][2]]).toEqual([0, jsd[2][0]]);
  expect(noise_floor[0]).toBeGreaterThan(0);
});

test('the probe tells different agents apart, also the one called unknown', () => {
  const runs = rivals(10).map((run) => ({ ...run, agent: run.agent.replace('hasty', 'unknown') }));
  expect(part('probe', runs)).toMatchObject({
    accuracy: 1,
    baseline: 0.5,
    agents: [
      { agent: 'careful', f1: 1 },
      { agent: 'unknown', f1: 1 },
    ],
    confusion: [
      [30, 0],
      [0, 30],
    ],
  });
});

test('the probe is never tested on a task that it learned from', () => {
  const result = resultOf(report, [...rivals(1), ...rivals(1)], { part: 'probe' });
  expect(result.probe.accuracy).toBeNull();
  expect(notesOf(report, result)).toContain('Too few tasks');
});

test('two versions: what was kept, and who solves which tasks', () => {
  const version = (name, words, outcomes) =>
    outcomes.map((outcome, task) =>
      runOf(words, { attributes: { version: name }, task_id: `t${task}`, outcome }),
    );
  const runs = [...version('1', CAREFUL, [1, 1, 1, 0, 0]), ...version('2', HASTY, [1, 0, 0, 1, 0, 1])];
  const { baseline, vocabulary, divergence, solvers } = resultOf(report, runs, {
    by: 'version',
    candidate: '2',
  }).pair;
  expect(baseline).toBe('1');
  expect(solvers.pass_rates).toEqual({ baseline: 0.6, candidate: 0.5, p: 1 });
  expect(vocabulary[1]).toMatchObject({ level: 'atom', kept: 0.4, gained: [], entropy_shift: -1.672 });
  expect(divergence[1]).toMatchObject({ outcome: 'pass', baseline_runs: 3, jsd: 1, beyond_noise: null });
  expect(Object.fromEntries(solvers.groups.map(({ solved_by, tasks }) => [solved_by, tasks]))).toEqual({
    both: ['t0'],
    baseline: ['t1', 't2'],
    candidate: ['t3'],
    neither: ['t4'],
  });
});

test('an unknown agent or run is refused by name', () => {
  expect(() => resultOf(report, rivals(1), { baseline: 'carefull' })).toThrow(/"carefull".*careful, hasty/);
  expect(() => resultOf(report, rivals(1), { run: 'missing' })).toThrow('"missing"');
});

test("novelty is judged against passing runs of other tasks, never the run's own", () => {
  const runs = [
    ...times(10, () => runOf('read_file edit', { outcome: 1 })),
    runOf('edit read_file', { outcome: 0 }),
    ...times(2, () => runOf('browse', { outcome: 1, task_id: 'same' })),
  ];
  expect(part('novelty', runs, { size: 1 })).toMatchObject([
    { kind: 'familiar', runs: 10, failure_rate: 0 },
    { kind: 'composed', runs: 1, failure_rate: 1 },
    { kind: 'novel', runs: 2, failure_rate: 0 },
  ]);
});

test('the nearest runs are listed, and only those of other tasks predict', () => {
  const runs = [
    runOf('edit edit lint', { run_id: 'asked', task_id: 't' }),
    runOf('edit edit lint', { run_id: 'twin', task_id: 't', outcome: 0 }),
    runOf('edit lint', { run_id: 'cousin', outcome: 1 }),
    runOf('browse', { run_id: 'stranger', outcome: 0 }),
  ];
  expect(resultOf(report, runs, { run: 'asked', size: 1 }).nearest).toMatchObject({
    predicted: 1,
    neighbours: [
      { run_id: 'twin', similarity: 1 },
      { run_id: 'cousin', similarity: 0.949 },
    ],
  });
});

test('near runs that only give the agent away earn nothing within an agent', () => {
  const [nearest, , ofAgent, ofAll] = part('retrieval', rivals(10)).predictors;
  expect([nearest.f1, ofAgent.f1, ofAll.f1, nearest.auroc_within_agent]).toEqual([1, 1, 0.5, null]);
});
