import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readModelFile } from '../../src/learn/model-file.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { scratch, trapline } from '../support/service.ts';
import { scriptedCalls } from './scripted-runs.ts';

function runFile(count) {
  const random = seededRandom();
  const path = join(scratch(), 'runs.jsonl');
  const lines = Array.from({ length: count }, (_, i) => {
    const steps = scriptedCalls('shell', i % 2 === 0, random);
    return JSON.stringify({ run_id: `r${i}`, task_id: `t${i >> 1}`, agent: 'fixer', outcome: i % 2, steps });
  });
  writeFileSync(path, lines.join('\n'));
  return path;
}

test('learn writes a model file, with progress apart from its JSON', async () => {
  const out = join(scratch(), 'models', 'team.model');
  const { code, stdout, stderr } = await trapline(['learn', runFile(12), '--out', out, '--json']);
  expect(code).toBe(0);
  expect(stderr).toContain('Backtesting the rules');
  expect(JSON.parse(stdout)).toMatchObject({
    id: (await readModelFile(out)).id,
    learned_from: { runs: 12 },
    contents: { landscapes: 6, fingerprints: 1 },
  });
});

test('learn never writes over its runs', async () => {
  const runs = runFile(2);
  const before = readFileSync(runs, 'utf8');
  const { code, stderr } = await trapline(['learn', runs, '--out', runs]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('name another file')]);
  expect(readFileSync(runs, 'utf8')).toBe(before);
});

test('learn writes nothing when the filter leaves no runs', async () => {
  const out = join(scratch(), 'team.model');
  const { code, stderr } = await trapline(['learn', runFile(2), '--agent', 'nobody', '--out', out]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('nothing to learn from')]);
  expect(existsSync(out)).toBe(false);
});
