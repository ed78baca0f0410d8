import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDecider } from '../../src/patterns/decider.ts';
import { advance, compilePattern, holds, startMatching } from '../../src/patterns/pattern.ts';
import { stepOf } from './steps.ts';

// Each piece has its text, its least length, and every place where a match from a given place can end.
const unique = (places) => [...new Set(places)];
const after = (piece, steps, places) => unique(places.flatMap((at) => piece.ends(steps, at)));

const one = (text, fits) => ({
  text,
  least: 1,
  ends: (steps, at) => (at < steps.length && fits(steps[at]) ? [at + 1] : []),
});

const series = (a, b) => ({
  text: `(${a.text} ${b.text})`,
  least: a.least + b.least,
  ends: (steps, at) => after(b, steps, a.ends(steps, at)),
});

const choice = (a, b) => ({
  text: `(${a.text} | ${b.text})`,
  least: Math.min(a.least, b.least),
  ends: (steps, at) => unique([...a.ends(steps, at), ...b.ends(steps, at)]),
});

const repeat = (body, min, more) => ({
  text: `((${body.text}){${min},${more === null ? '' : min + more}})`,
  least: min * body.least,
  ends(steps, at) {
    const ends = [];
    let places = [at];
    for (let count = 0; count <= min + (more ?? steps.length); count++) {
      if (count >= min) ends.push(...places);
      places = after(body, steps, places);
    }
    return unique(ends);
  },
});

const within = (body, limit) => ({
  text: `(${body.text} within first ${limit})`,
  least: body.least,
  ends: (steps, at) => body.ends(steps, at).filter((end) => end === at || end <= limit),
});

const leaves = fc.constantFrom(
  one('edit', (step) => step.atom === 'edit'),
  one('lint', (step) => step.atom === 'lint'),
  one('!edit', (step) => step.atom !== 'edit'),
  one('any', () => true),
  one('verify[failed]', (step) => step.atom === 'lint' && step.failed),
  { text: '^', least: 0, ends: (_, at) => (at === 0 ? [0] : []) },
  { text: '$', least: 0, ends: (steps, at) => (at === steps.length ? [at] : []) },
  { text: '...', least: 0, ends: (steps, at) => [...steps.keys(), steps.length].slice(at) },
);

const pieces = (depth) => {
  if (depth === 0) return leaves;
  const inner = pieces(depth - 1);
  return fc.oneof(
    leaves,
    { weight: 3, arbitrary: fc.tuple(inner, inner).map((pair) => series(...pair)) },
    fc.tuple(inner, inner).map((pair) => choice(...pair)),
    fc.tuple(inner, fc.nat(2), fc.constantFrom(1, 2, null)).map((parts) => repeat(...parts)),
    fc.tuple(inner, fc.integer({ min: 1, max: 5 })).map((parts) => within(...parts)),
  );
};

const sequences = pieces(3).filter(({ least }) => least > 0);
const clauses = fc.array(fc.record({ absent: fc.boolean(), piece: sequences }), {
  minLength: 1,
  maxLength: 2,
});
const runs = fc.array(fc.constantFrom('edit', 'lint', 'lint!', 'submit').map(stepOf), { maxLength: 9 });

const occurs = (piece, steps) => after(piece, steps, [...steps.keys()]).length > 0;

test('matcher and decider agree with a naive matcher on every prefix', () => {
  const property = fc.property(clauses, runs, (parts, steps) => {
    const text = parts.map(({ absent, piece }) => `${absent ? 'no ' : ''}${piece.text}`).join(' and ');
    const pattern = compilePattern(text);
    const decide = createDecider(pattern);
    const progress = startMatching(pattern);
    steps.forEach((step, index) => {
      const prefix = steps.slice(0, index + 1);
      const expected = parts.every(({ absent, piece }) => occurs(piece, prefix) !== absent);
      advance(pattern, progress, step, index);
      expect([holds(pattern, progress), decide(prefix)], text).toEqual([expected, expected]);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a match is traced back to its earliest start', () => {
  const property = fc.property(sequences, runs, (piece, steps) => {
    const pattern = compilePattern(piece.text);
    const progress = startMatching(pattern);
    const from = steps.map((step, index) => advance(pattern, progress, step, index)).at(-1);
    expect(from, piece.text).toBe(
      [...steps.keys()].find((at) => piece.ends(steps, at).includes(steps.length)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
