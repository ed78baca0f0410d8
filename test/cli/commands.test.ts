import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { REPORT_NAMES } from '../../src/analysis/catalogue.ts';
import { asCsv, asText } from '../../src/cli/output.ts';
import { analyse, learnModel, readRuns, replay, runOf } from '../../src/index.ts';
import { scratch, startService, trapline } from '../support/service.ts';
import { edits, passingTest, read } from '../support/steps.ts';

const RUNS = [
  {
    run_id: 'careful',
    agent: 'a',
    task_id: 't',
    outcome: 1,
    steps: [read('a.py'), ...edits(1), passingTest()],
  },
  { run_id: 'hasty', agent: 'b', task_id: 't', outcome: 0, steps: edits(6) },
];

function runFile(runs = RUNS) {
  const path = join(scratch(), 'runs.jsonl');
  writeFileSync(path, runs.map((run) => JSON.stringify(run)).join('\n'));
  return path;
}

async function verdictsOf(...args) {
  const { stdout, stderr, code } = await trapline(['replay', '--json', ...args]);
  expect(code, stderr).toBe(0);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

test('files, the store and the library give the same verdicts, also for enough runs to need a thread', async () => {
  const many = Array.from({ length: 600 }, (_, i) => ({ ...RUNS[i % 2], run_id: `run-${1000 + i}` }));
  const file = runFile(many);
  const fromFile = await verdictsOf(file);
  expect((await replay(await readRuns([file]))).flatMap(({ verdicts }) => verdicts)).toEqual(fromFile);

  const service = await startService();
  const sent = await trapline(['replay', file, '--to', service.url, '--json']);
  expect(JSON.parse(sent.stdout)).toEqual({ runs: 600, steps: fromFile.length });
  const inOrder = (a, b) => a.run_id.localeCompare(b.run_id) || a.index - b.index;
  expect((await verdictsOf('--data', service.data)).sort(inOrder)).toEqual(fromFile);
});

test('filters choose the runs to replay and to send', async () => {
  const file = runFile();
  expect(await verdictsOf(file, '--ending', 'edits_unchecked')).toHaveLength(6);
  const service = await startService();
  await trapline(['replay', file, '--to', service.url, '--outcome', 'pass']);
  expect((await service.get('/api/runs')).runs).toMatchObject([{ run_id: 'careful' }]);
});

test('each report gives the same through the library and the API, on two runs and on none', async () => {
  const service = await startService();
  for (const run of RUNS) await service.post('/api/runs', run);
  const runs = RUNS.map((run) => runOf(run));
  for (const name of REPORT_NAMES) {
    for (const filter of [{}, { agent: 'nobody' }]) {
      const options = { ...filter, ...(name === 'grep' && { pattern: 'edit edit' }) };
      const result = JSON.parse(JSON.stringify(await analyse(name, runs, options)));
      expect(await service.post(`/api/reports/${name}`, options), name).toEqual(result);
    }
  }
  await expect(analyse('grep', runs, { pattern: 'edit', agnet: 'a' })).rejects.toThrow('agnet');
});

test('the library learns a model and judges by it', async () => {
  const runs = RUNS.map((run) => runOf(run));
  const [{ verdicts }] = await replay(runs, { model: learnModel(runs) });
  const named = verdicts.flatMap(({ fingerprint }) => fingerprint.map(({ agent }) => agent));
  expect(named).toContain('a');
});

test('mistakes are named without a stack trace', async () => {
  const config = join(scratch(), 'trapline.yaml');
  writeFileSync(config, 'rules:\n  edit_streek: {}\n');
  const mistakes = [
    [['serve', '--config', config], 'edit_streek'],
    [['serve', '--role', 'worker', '--port', '0'], '--kafka'],
    [['replay', '--data', scratch()], 'there is no store'],
    [['replay', 'absent.jsonl'], 'absent.jsonl'],
    [['friction', runFile(), '--since', 'yesterday'], 'since'],
  ];
  for (const [args, cause] of mistakes) {
    const { code, stderr } = await trapline(args);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).not.toContain('    at ');
  }
});

test("agents' text stays text in terminals and in CSV", () => {
  const rows = [
    ['\u001b[2J\u202eup\nside', -1.5],
    ['=cmd()', null],
  ];
  const sections = [{ title: 'Runs', columns: ['run', 'score'], rows }];
  expect(asText(sections)).toContain(String.raw`\u001b[2J\u202eup\nside`);
  expect(parse(asCsv(sections))).toEqual([
    ['run', 'score'],
    [String.raw`\u001b[2J\u202eup\nside`, '-1.5'],
    ["'=cmd()", ''],
  ]);
});

test('a person has one pseudonym however their runs arrive, and is found by their address', async () => {
  const attributes = { user: 'Kim@example.com' };
  const service = await startService();
  await service.step('posted', { ...read('a.py'), attributes });
  await trapline(['replay', runFile([{ ...RUNS[0], attributes }]), '--to', service.url]);
  const { runs } = await service.get('/api/runs?attribute=user=kim@example.com');
  expect(runs.map((run) => run.attributes.user)).toEqual(['5d9a0087d4ccdb9b', '5d9a0087d4ccdb9b']);
  expect(await service.call('DELETE', '/api/runs?user=kim@example.com')).toEqual({ deleted: 2 });
});

test('the library needs no options for a report, and refuses an unknown report or an endless cost', async () => {
  expect(await analyse('friction', [runOf(RUNS[0])])).toMatchObject({ runs: 1 });
  await expect(analyse('frction', [])).rejects.toThrow(/the report: .*"friction"/);
  expect(() => runOf({ ...RUNS[0], cost_usd: 1e308 })).toThrow(/cost_usd/);
});

test('an address without its scheme is refused with an example', async () => {
  const { code, stderr } = await trapline(['replay', runFile(), '--to', 'localhost:4318']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('such as http://')]);
});
