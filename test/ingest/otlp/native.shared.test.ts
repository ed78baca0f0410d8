import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readOtlpJson } from '../../../src/ingest/otlp/read.ts';
import { shared } from '../../support/shared.ts';
import { remarkCounts, runsOf } from '../../support/telemetry.ts';

const readingOf = (name) => readOtlpJson(JSON.parse(readFileSync(shared('native/otel', name), 'utf8')));

test("a request that three of Google ADK's spans report counts once", () => {
  const runs = runsOf(readingOf('otlp-tempo-genai-adk.json'));
  const step = { tool: 'helm_list_releases', tokens_in: 2256, tokens_out: 13, lane: undefined };
  const text = { args: {}, output: expect.stringMatching(/^NAME/) };
  expect(runs).toMatchObject([{ run_id: expect.stringMatching(/^ctx-/), steps: [{ ...step, text }] }]);
});

test("OpenInference's model spans are understood, under trace ids in base64", () => {
  const reading = readingOf('otlp-openinference-smolagents.json');
  const requests = reading.events.filter(({ kind }) => kind === 'usage');
  expect(remarkCounts(reading)).toEqual({ context: 6, unrecognised: 2 });
  expect(requests).toHaveLength(6);
  expect(requests[0]).toMatchObject({ trace_id: 'ba8ab01bf086833c989ce2a7a29eee31', tokens_in: 941 });
});
