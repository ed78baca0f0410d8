import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { meanShares } from '../../../src/models/procedures/usage.ts';
import {
  learnVocabulary,
  spellTokens,
  tokenise,
  tokenLimit,
} from '../../../src/models/procedures/vocabulary.ts';
import { entropy } from '../../../src/stats/entropy.ts';
import { jsd } from '../../../src/stats/jsd.ts';
import { round } from '../../../src/stats/round.ts';
import { shared } from '../../support/shared.ts';

const { size, separator, runs, expected } = JSON.parse(
  readFileSync(shared('oracle', 'procedures.json'), 'utf8'),
);
const atomsOf = (some) => some.map((run) => run.atoms);
const vocabulary = learnVocabulary(atomsOf(runs), size);

test("the merges are ProcGrep's, in its order", () => {
  const names = spellTokens(vocabulary).map((atoms) => atoms.join(separator));
  expect(vocabulary.merges.map((merge) => merge.map((token) => names[token]))).toEqual(expected.merges);
});

test("so are the agents' entropies and divergences", () => {
  const shares = expected.agents.map((agent) => {
    const own = runs.filter((run) => run.agent === agent);
    return meanShares(tokenise(vocabulary, atomsOf(own)), tokenLimit(vocabulary));
  });
  expect(shares.map((own) => round(entropy(own), 9))).toEqual(expected.entropy_bits);
  expect(shares.map((row) => shares.map((column) => round(jsd(row, column), 9)))).toEqual(expected.jsd);
});
