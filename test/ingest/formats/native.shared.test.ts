import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/config/config.ts';
import { createEngine } from '../../../src/engine/engine.ts';
import { replayRun } from '../../../src/engine/replay.ts';
import { recordOfRun } from '../../../src/ingest/formats/run-file.ts';
import { loadRuns, readEvents } from '../../../src/ingest/load.ts';
import { readLabels } from '../../../src/ingest/outcomes/read-labels.ts';
import { readModelFile, starterModelPath } from '../../../src/learn/model-file.ts';
import { shared } from '../../support/shared.ts';
import { jsonLines, load } from './files.ts';

const expected = Object.entries(JSON.parse(readFileSync(shared('native/EXPECTED.json'), 'utf8')));
const toolsOf = (steps) => steps.map((step) => step.tool);
const fail = (problem) => expect.fail(problem.message);

test.each(expected)('%s has the expected calls', async (name, want) => {
  const runs = await loadRuns([shared('native', name)], parseConfig(), fail);
  const steps = runs.flatMap((run) => run.steps);
  expect(steps).toHaveLength(want.tool_calls);
  if (want.tools) expect(toolsOf(steps)).toEqual(want.tools);
  for (const run of runs) {
    if (want.agent) expect(run.agent).toBe(want.agent);
    if (want.version) expect(run.attributes.version).toBe(want.version);
  }
  if (want.runs) {
    const wanted = want.runs.map(({ task_id, reward, tools }) => [String(task_id), reward, tools]);
    const found = runs.map((run) => [run.task_id, run.outcome, toolsOf(run.steps)]);
    expect(found).toEqual(wanted);
  }
  if (want.leaves) {
    expect(new Set(steps.map((step) => step.lane)).size).toBe(want.leaves);
    expect(toolsOf(steps.filter((step) => !step.lane))).toEqual(want.first_child_path);
  }
});

test.each(expected.filter(([name]) => name.startsWith('agentless')))(
  '%s has the expected records',
  async (name, want) => {
    const {
      value: [claim],
    } = await readEvents([shared('native', name)]).next();
    const counted = ['attempts', 'prompts', 'api_requests', 'api_responses'];
    expect(claim.info.attributes).toEqual(Object.fromEntries(counted.map((key) => [key, String(want[key])])));
  },
);

test.each(['full', 'none'])(
  'with content %s, exported logs import to the same runs and verdicts',
  async (content) => {
    const config = parseConfig({ content });
    const engine = createEngine(await readModelFile(starterModelPath()), config);
    const runs = await loadRuns([shared('native')], config);
    const again = await load({ 'export.jsonl': jsonLines(...runs.map(recordOfRun)) }, { content });
    expect(again.problems).toEqual([]);
    expect(again.runs).toEqual(runs);
    const judged = (all) => all.map((run) => replayRun(engine, run).verdicts);
    expect(judged(again.runs)).toEqual(judged(runs));
  },
);

test.each([
  ['sb-cli.report.json', 371, 129, 0],
  ['multi-swe-bench.results.json', 195, 305, 0],
  ['swebench-experiments.results.json', 442, 0, 0],
  ['swebench-run.report.json', 0, 8, 38],
  ['swebench-instance.report.json', 1, 0, 0],
])('%s has %i passes, %i failures and %i tasks without a grade', async (name, ...want) => {
  const { labels, ungraded } = await readLabels([shared('native/reports', name)], { task_id: 'given' }, fail);
  const count = (outcome) => labels.filter((label) => label.outcome === outcome).length;
  expect([count(1), count(0), ungraded]).toEqual(want);
});
