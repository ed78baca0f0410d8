import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runRecordSchema } from '../../../src/domain/run-file.ts';
import { eventsOfRun, recordOfRun } from '../../../src/ingest/formats/run-file.ts';
import { readOtlp } from '../../../src/ingest/otlp/read.ts';
import { spansOfRun, writeOtlp } from '../../../src/ingest/otlp/write.ts';
import { runsOf, T0 } from '../../support/telemetry.ts';

const name = fc.constantFrom('a', 'bash', '__proto__', 'claude-code', 'né 名');
const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.json(), fc.constant('ok\n\n[Trapline] a note'));
const usage = { tokens_in: fc.nat(), tokens_out: fc.nat(), cost_usd: fc.nat().map((cents) => cents / 100) };
const step = fc.record(
  {
    tool: name,
    id: name,
    args: fc.oneof(
      text,
      fc.jsonValue({ noUnicodeString: true }).map((value) => JSON.parse(JSON.stringify(value))),
    ),
    output: text,
    output_tail: text,
    thought: text,
    exit_code: fc.integer(),
    failed: fc.boolean(),
    lane: name,
    turn: name,
    ...usage,
  },
  { requiredKeys: ['tool'] },
);
const record = fc
  .record(
    {
      run_id: name,
      steps: fc.array(step, { minLength: 1, maxLength: 5 }),
      agent: name,
      task_id: name,
      benchmark: name,
      scaffold: name,
      model: name,
      task_text: text,
      outcome: fc.constantFrom(0, 0.25, 1),
      attributes: fc.dictionary(fc.constantFrom('team', 'user', 'constructor'), name),
      ...usage,
    },
    { requiredKeys: ['run_id', 'steps'] },
  )
  .map((given) => runRecordSchema.parse(given));

const untimed = (run) => ({
  ...run,
  started: undefined,
  steps: run.steps.map((s) => ({ ...s, time: undefined })),
});
const sendEach = (spans, encoding) =>
  runsOf(...spans.map((span) => readOtlp({ signal: 'traces', encoding, body: writeOtlp([span], encoding) })));

test.each(['protobuf', 'json'])('a run sent as %s, backwards, is the run in its file', (encoding) => {
  const property = fc.property(record, (given) => {
    const [filed] = runsOf({ events: eventsOfRun(given) });
    expect(sendEach(spansOfRun(given).reverse(), encoding).map(untimed)).toEqual([untimed(filed)]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('an exported run keeps the facts of text that it no longer holds', () => {
  const steps = [{ tool: 'bash', args: { command: 'pytest' }, output: '2 failed' }];
  const [run] = runsOf({ events: eventsOfRun({ run_id: 'r1', steps }) });
  const [{ facts }] = recordOfRun(run).steps;
  const [sent] = sendEach(spansOfRun({ run_id: 'r1', steps: [{ tool: 'bash', facts }] }), 'protobuf');
  expect(sent.steps[0]).toMatchObject({ call: run.steps[0].call, result: run.steps[0].result });
});

test('steps without a time get rising ones around those that have one', () => {
  const steps = [{ tool: 'a' }, { tool: 'b', time: new Date(T0).toISOString() }, { tool: 'c' }];
  const [run] = sendEach(spansOfRun({ run_id: 'r1', steps }), 'protobuf');
  expect(run.steps.map(({ time }) => time)).toEqual([T0 - 1, T0, T0 + 1]);
});
