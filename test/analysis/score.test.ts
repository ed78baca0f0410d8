import fc from 'fast-check';
import { expect, test } from 'vitest';
import { report } from '../../src/analysis/score/report.ts';
import { parseConfig } from '../../src/config/config.ts';
import { sum } from '../../src/stats/mean.ts';
import { runOf } from '../patterns/steps.ts';

const config = parseConfig();
const scoreAll = (runs, options = {}) => report.run(runs, report.options.parse(options), { config });
const score = (words, options) => scoreAll([runOf('r', words)], options).runs[0];

test("the paper's worked example scores 0.35", () => {
  expect(score('search_repo read_file edit edit edit edit edit run_test')).toMatchObject({
    score: 0.35,
    phases: ['exploration', 'implementation', 'test_verification'],
    bonuses: [],
    penalties: ['edit_streak'],
  });
});

test.each(['best_practice', 'test_driven', 'patch_driven'])('%s reaches 0.7', (spec) => {
  expect(score('read_file read_file run_test edit run_test submit', { spec }).score).toBe(0.7);
});

test.each([
  ['edit', 0.1],
  ['read_file edit read_file', 0.15],
  ['read_file edit lint lint lint lint run_test', 0.4],
  ['read_file edit lint lint lint lint lint run_test', 0.15],
  ['edit edit edit edit edit', 0],
  ['lint', 0],
  ['', 0],
])('"%s" scores %d', (words, expected) => {
  expect(score(words).score).toBe(expected);
});

test("the steps' rewards sum to the score", () => {
  const atoms = fc.constantFrom('edit', 'edit', 'read_file', 'run_test', 'submit', 'think');
  const property = fc.property(fc.array(atoms, { maxLength: 30 }), (words) => {
    const result = score(words.join(' '), { steps: true });
    expect(sum(result.steps.map(({ reward }) => reward))).toBeCloseTo(result.score, 6);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('gives the difference between two specs', () => {
  const result = scoreAll([runOf('r', 'edit submit')], { spec: 'test_driven', against: 'patch_driven' });
  expect(result.agents[0]).toMatchObject({ score: 0.1, against: 0.5, difference: -0.4 });
  expect(report.sections(result)[0].notes[0]).toMatch('Too few runs');
});

test('reads a spec in YAML', () => {
  const spec = `
    phases:
      - {name: twice, reward: 0.5, require_sequence: [edit, lint], max_gap: 1, min_occurrences: 2}
      - {name: looks, reward: 0.2, require_any: [{atom: browse}], before_first: submit}
    penalties:
      - {name: untested, penalty: 0.1, match: no run_test}`;
  expect(score('edit lint submit browse edit lint', { spec }).score).toBe(0.4);
  expect(score('browse edit lint run_test', { spec }).score).toBe(0.2);
});

test.each([
  ['nonesuch', 'one of best_practice'],
  ['phases: [', 'spec: '],
  ['phases: [{name: a, reward: 1, require_all: [edit]}]', 'require_all'],
  ['phases: [{name: a, reward: 1, require_any: [edits]}]', 'phases.0.require_any.0'],
  ['phases: [{name: a, reward: 1}]', 'phase "a" asks for nothing'],
])('refuses the spec %s', (spec, message) => {
  expect(() => score('edit', { spec })).toThrow(message);
});
