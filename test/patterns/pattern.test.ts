import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../src/domain/refusal.ts';
import { createDecider } from '../../src/patterns/decider.ts';
import { advance, compilePattern, compileStepTest, startMatching } from '../../src/patterns/pattern.ts';
import { stepOf, stepsOf } from './steps.ts';

const matches = (pattern, words) => createDecider(compilePattern(pattern))(stepsOf(words));

test.each([
  ['edit run_test', 'read_file edit run_test', 'edit read_file run_test'],
  ['edit ... run_test', 'edit read_file run_test', 'run_test edit'],
  ['edit any{,1} run_test', 'edit lint run_test', 'edit lint lint run_test'],
  ['edit{3}', 'edit think edit edit', 'edit edit lint edit'],
  ['edit think', 'edit think', 'think edit'],
  ['^ explore+ change', 'search_repo read_file edit', 'lint read_file edit'],
  ['submit $', 'submit edit submit', 'submit edit'],
  ['edit (lint | run_test)? submit', 'edit submit', 'edit run_code submit'],
  ['edit !verify* submit', 'edit read_file submit', 'edit lint submit'],
  ['run_test[failed] run_test[passed]', 'run_test! run_test', 'run_test run_test!'],
  ['edit within first 2', 'read_file edit', 'read_file read_file edit'],
  ['edit and no run_test', 'edit lint', 'edit run_test'],
  ['no run_test within the first 2 steps', 'edit edit run_test', 'edit run_test'],
])('%s', (pattern, fitting, unfitting) => {
  expect(matches(pattern, fitting)).toBe(true);
  expect(matches(pattern, unfitting)).toBe(false);
});

test("ProcGrep's example query", () => {
  const query = 'search_repo read_file{3,} within first 8 ... edit ... submit and no run_test ... submit';
  const reads = 'search_repo read_file read_file read_file';
  expect(matches(query, `${reads} lint edit submit`)).toBe(true);
  expect(matches(query, `${reads} edit submit run_test`)).toBe(true);
  expect(matches(query, `${reads} edit run_test submit`)).toBe(false);
  expect(matches(query, `${reads} submit`)).toBe(false);
  expect(matches(query, `lint lint lint lint lint ${reads} edit submit`)).toBe(false);
});

test.each([
  ['edit[file=*.py]', true],
  ['edit[file=cart.py]', true],
  ['edit[file="src/*/cart.*"]', true],
  ['edit[file=art.py]', false],
  ['edit[file=cart.py*.py]', false],
  ['edit[file!=*.md, tool=BASH, cmd=sed]', true],
  ['any[result=syntax_error, failed]', true],
  ['any[key=CMD:git]', false],
  ['!(edit | lint)[passed]', true],
])('the condition %s', (pattern, fits) => {
  const step = stepOf('edit!', { files: ['src/shop/cart.py'], keys: ['CMD:sed', 'OBS:syntax_error'] });
  expect(compileStepTest(pattern, 'test')(step)).toBe(fits);
  expect(createDecider(compilePattern(pattern))([stepOf('submit'), step])).toBe(fits);
});

describe('a mistake', () => {
  test('is pointed at', () => {
    expect(() => compilePattern('edit run_tests', 'here')).toThrow(
      /^here, character 6: "run_tests" is no step: did you mean run_test.*\n {2}edit run_tests\n {7}\^$/,
    );
  });

  test.each([
    ['', 'character 1: expected a step'],
    ['edit (lint', 'character 6: this "(" is never closed'],
    ['edit)', 'character 5: this ")" closes nothing'],
    ['edit{3,2}', 'at least 3'],
    ['edit*', 'needs no step'],
    ['edit or lint', 'write "|"'],
    ['!(edit lint)', 'single steps'],
    ['edit[constructor=1]', 'expected a condition'],
    ['edit[file="a]', 'quote closed'],
    ['edit within 3', 'expected "first"'],
    ['((edit{100}){100}){100}', 'lower a count'],
    [`${'('.repeat(21)}edit${')'.repeat(21)}`, 'nested groups'],
    [`edit${' and edit'.repeat(10)}`, 'over 10 clauses'],
    ['edit '.repeat(401), 'may have 2000 characters'],
  ])('%#: is explained', (pattern, message) => {
    expect(() => compilePattern(pattern)).toThrow(message);
  });
});

test('progress stays no larger than the pattern, however long the run', () => {
  const pattern = compilePattern('(edit* edit*)* ... edit{5} submit');
  const progress = startMatching(pattern);
  for (let index = 0; index < 5000; index++) advance(pattern, progress, stepOf('edit'), index);
  expect(progress.threads[0].length).toBeLessThan(10);
  expect(advance(pattern, progress, stepOf('submit'), 5000)).toBe(0);
});

test('a pattern with very many deterministic states is still decided rightly', () => {
  const decide = createDecider(compilePattern('edit any{14} $'));
  const words = fc.array(fc.constantFrom('edit', 'lint'), { minLength: 60, maxLength: 60 });
  const property = fc.property(words, (run) => decide(stepsOf(run.join(' '))) === (run[45] === 'edit'));
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('any text compiles to a pattern that runs, or is refused', () => {
  const pieces = 'edit any ( ) | [ ] { } , 3 999999 * + ? ! ^ $ ... and no within first file = " \n'.split(
    ' ',
  );
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(fc.constantFrom(...pieces, 'edit', 'edit'), { maxLength: 12 }).map((words) => words.join(' ')),
  );
  const property = fc.property(texts, (text) => {
    try {
      return typeof matches(text, 'edit lint! edit') === 'boolean';
    } catch (error) {
      return error instanceof Refusal && error.message.endsWith('^');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
