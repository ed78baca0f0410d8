import { expect, test } from 'vitest';
import { report } from '../../../src/analysis/procedures/report.ts';
import { createDecider } from '../../../src/patterns/decider.ts';
import { compilePattern } from '../../../src/patterns/pattern.ts';
import { HASTY, resultOf, rivals, runOf, times } from './runs.ts';

const part = (name, runs, options = {}) => resultOf(report, runs, { part: name, ...options })[name];
const finds = (pattern, run) => createDecider(compilePattern(pattern))(run.steps);

test('the merge tree leads from each procedure down to atoms', () => {
  const { procedures, notes } = part('vocabulary', [runOf(HASTY), runOf(HASTY)]);
  const byId = new Map(procedures.map((row) => [row.id, row]));
  const leaves = (id) => byId.get(id).merged_from?.flatMap(leaves) ?? [byId.get(id).procedure];
  expect(procedures.at(-1)).toMatchObject({ procedure: 'edit{5} submit', uses: 2, runs: 2, share: 1 });
  expect(leaves(procedures.at(-1).id).join(' ')).toBe('edit edit edit edit edit submit');
  expect(notes[0]).toContain('no pair occurs twice');
});

test('procedures and PrefixSpan patterns can be given to grep as they are', () => {
  const runs = rivals(4);
  const { vocabulary, prefix_span } = resultOf(report, runs);
  for (const { procedure } of vocabulary.procedures)
    expect(runs.some((run) => finds(procedure, run))).toBe(true);
  for (const { pattern, runs: support } of prefix_span.patterns) {
    expect(runs.filter((run) => finds(pattern, run))).toHaveLength(support);
  }
});

test('agents with the same atoms in another order separate under both methods', () => {
  const runs = times(40, (i) =>
    runOf(i % 2 ? 'edit lint wait' : 'wait lint edit', { agent: `agent ${i % 2}` }),
  );
  const { sweep, prefix_span } = resultOf(report, runs);
  expect(sweep).toMatchObject({ best_size: 7, sizes: [{ size: 7, v_measure: 1 }] });
  expect(prefix_span.methods).toMatchObject([
    { method: 'BPE', v_measure: 1 },
    { method: 'PrefixSpan', v_measure: 1 },
  ]);
});

test("a procedure that goes with passing is found, and one that is only a strong agent's habit is not", () => {
  const runs = times(200, (i) => {
    const strong = i < 100;
    const tests = i % 2 === 0;
    const outcome = Number(i % 20 < (strong ? 8 : 0) + (tests ? 12 : 2));
    const words = `${strong ? 'browse' : 'wait'} ${tests ? 'run_test' : 'edit'}`;
    return runOf(words, { agent: strong ? 'strong' : 'weak', outcome });
  });
  const { procedures } = part('separating', runs, { size: 1 });
  const row = (name) => procedures.find(({ procedure }) => procedure === name);
  expect(row('run_test')).toMatchObject({ difference: 0.5, at_equal_length: 0.5, significant: true });
  expect(row('browse')).toMatchObject({ difference: null, q: 1, significant: false });
});
