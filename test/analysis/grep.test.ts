import { expect, test } from 'vitest';
import { report } from '../../src/analysis/grep/report.ts';
import { runOf } from '../patterns/steps.ts';

const grep = (runs, options) => report.run(runs, report.options.parse(options), {});

test('lists the matching runs with the steps of their first match', () => {
  const runs = [runOf('a', 'lint edit think edit edit lint edit edit'), runOf('b', 'edit lint')];
  const result = grep(runs, { pattern: 'edit{2}' });
  expect(result).toMatchObject({ searched: 2, matched: 1, matches: [{ run_id: 'a', span: [1, 4] }] });
  expect(grep(runs, { pattern: 'edit $' }).matches[0].span).toEqual([7, 7]);
  expect(grep(runs, { pattern: 'no submit' }).matches[0].span).toBeNull();
});

test('counts every match but lists only up to the limit', () => {
  const runs = Array.from({ length: 30 }, (_, n) =>
    runOf(`r${n}`, n < 12 ? 'edit' : 'lint', { outcome: +(n < 3) }),
  );
  const result = grep(runs, { pattern: 'edit', limit: 2 });
  expect(result.matches).toHaveLength(2);
  expect(result.agents).toEqual([
    { agent: 'fixer', searched: 30, matched: 12, pass_rate_matched: 0.25, pass_rate_others: 0 },
  ]);
});

test('bounds a numeric attribute', () => {
  const runs = ['2', '3', '10', 'hard', ''].map((difficulty) =>
    runOf(difficulty, 'edit', { attributes: { difficulty } }),
  );
  const ids = (where) => grep(runs, { pattern: 'edit', where }).matches.map(({ run_id }) => run_id);
  expect(ids('difficulty>3')).toEqual(['10']);
  expect(ids(['difficulty <= 3'])).toEqual(['2', '3']);
  expect(ids('constructor>0')).toEqual([]);
});

test('loads only atoms unless the pattern needs more', () => {
  expect(report.detail({ pattern: 'edit run_test[failed]' })).toBe('atoms');
  expect(report.detail({ pattern: 'edit[file=*.py]' })).toBe('facts');
});

test('says when there are too few runs', () => {
  expect(report.sections(grep([], { pattern: 'edit' }))[0].notes[0]).toMatch('no runs');
  expect(report.sections(grep([runOf('a', 'edit')], { pattern: 'edit' }))[1].notes[0]).toMatch('too few');
});
