import fc from 'fast-check';
import { expect, test } from 'vitest';
import { prefixSpan } from '../../../src/models/procedures/prefix-span.ts';
import { repertoire } from '../../../src/models/procedures/usage.ts';
import {
  learnVocabulary,
  sizeOf,
  spellTokens,
  tokenise,
  truncated,
} from '../../../src/models/procedures/vocabulary.ts';

const SEEDED = { seed: 1 };
const SOME_ATOMS = ['edit', 'read_file', 'run_test'];
const corpora = (maxLength) => fc.array(fc.array(fc.constantFrom(...SOME_ATOMS), { maxLength, size: 'max' }));

function mergesOf(lines, size) {
  const vocabulary = learnVocabulary(
    lines.map((line) => line.split(' ')),
    size,
  );
  const names = spellTokens(vocabulary).map((atoms) => atoms.join('+'));
  return vocabulary.merges.map((merge) => merge.map((token) => names[token]).join(' '));
}

test('overlaps count, no pair spans two runs, and a pair seen once is not merged', () => {
  expect(mergesOf(['edit edit edit'], 9)).toEqual(['edit edit']);
  expect(mergesOf(['edit', 'lint', 'edit', 'lint', 'wait submit'], 9)).toEqual([]);
});

test('a tie goes to the first pair by name, and the size counts the atoms seen', () => {
  const lines = ['submit wait', 'submit wait', 'lint edit', 'lint edit'];
  expect(mergesOf(lines, 5)).toEqual(['lint edit']);
});

test('tokens spell their run again, also one with atoms that were never learned', () => {
  const property = fc.property(corpora(30), (runs) => {
    const vocabulary = learnVocabulary(runs, 20);
    const spelled = spellTokens(vocabulary);
    const all = [...runs, ['browse', 'edit', 'edit']];
    expect(tokenise(vocabulary, all).map((tokens) => tokens.flatMap((token) => spelled[token]))).toEqual(all);
    expect(new Set(spelled.map(String)).size).toBe(spelled.length);
    expect(sizeOf(vocabulary)).toBeLessThanOrEqual(20);
    expect(truncated(vocabulary, 8)).toEqual(learnVocabulary(runs, 8));
  });
  fc.assert(property, SEEDED);
});

test('PrefixSpan finds the best-supported subsequences', () => {
  const longer = (patterns) => patterns.flatMap((pattern) => SOME_ATOMS.map((atom) => [...pattern, atom]));
  const levels = [longer([[]])];
  while (levels.length < 5) levels.push(longer(levels.at(-1)));
  const holds = (run, pattern) =>
    run.reduce((met, atom) => met + Number(atom === pattern[met]), 0) >= pattern.length;
  const property = fc.property(corpora(5), (runs) => {
    const holders = (pattern) => [...runs.keys()].filter((run) => holds(runs[run], pattern));
    const supports = levels.flat().map((pattern) => holders(pattern).length);
    const best = supports.filter((support) => support >= 2).sort((a, b) => b - a);
    const found = prefixSpan(runs, 12);
    expect(found.map((pattern) => pattern.runs.length)).toEqual(best.slice(0, 12));
    for (const pattern of found) expect(pattern.runs).toEqual(holders(pattern.atoms));
  });
  fc.assert(property, SEEDED);
});

test('the repertoire is the fewest tokens that cover 90% of uses', () => {
  expect(
    repertoire([
      [1, 1, 1, 1, 1],
      [1, 2, 2, 2, 3],
    ]),
  ).toBe(2);
  expect(repertoire([[]])).toBe(0);
});
