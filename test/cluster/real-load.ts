import { setTimeout as sleep } from 'node:timers/promises';
import { readRecords } from '../../src/ingest/load.ts';
import { spansOfRun, writeOtlp } from '../../src/ingest/otlp/write.ts';
import { corpusFiles } from '../support/shared.ts';

export const stepsIn = (runs) => runs.reduce((steps, run) => steps + run.steps.length, 0);

/** Real runs that hold at least this many steps, drawn evenly from the agents in the corpus. */
export async function realRuns(steps) {
  const all = [];
  for await (const run of readRecords(corpusFiles('swe'))) if (run.steps.length > 0) all.push(run);
  const runs = [];
  // A prime stride visits every run before it repeats one.
  for (let at = 0, taken = 0; taken < steps; at++) {
    const run = all[(at * 7919) % all.length];
    runs.push({ ...run, run_id: `${at}-${run.run_id}` });
    taken += run.steps.length;
  }
  return runs;
}

/**
 * The runs as OTLP requests, each as an exporter would batch them: `live` runs go on at once, and each
 * request takes the next `burst` spans of one run after another until it holds `size`.
 */
export function requestsOf(runs, { live, burst, size, encoding = 'protobuf' }) {
  const waiting = runs.map((run) => spansOfRun(run));
  const turns = waiting.splice(0, live);
  const spans = [];
  while (turns.length > 0) {
    const run = turns.shift();
    spans.push(...run.splice(0, burst));
    const next = run.length > 0 ? run : waiting.shift();
    if (next) turns.push(next);
  }
  return Array.from({ length: Math.ceil(spans.length / size) }, (_, at) => {
    const held = spans.slice(at * size, (at + 1) * size);
    const steps = held
      .map(({ attributes }) => [attributes['gen_ai.conversation.id'], attributes['trapline.step.seq']])
      .filter(([, index]) => index !== undefined);
    return { body: writeOtlp(held, encoding), steps };
  });
}

/** Sends a request until it is acknowledged, as an exporter does. Returns how often it was refused. */
export async function exportTo(url, { body }) {
  const headers = { 'content-type': 'application/x-protobuf' };
  for (let refusals = 0; ; refusals++) {
    const response = await fetch(`${url}/v1/traces`, { method: 'POST', headers, body });
    const reply = await response.text();
    if (response.ok && reply === '') return refusals;
    if (!response.headers.has('retry-after')) throw new Error(`${response.status}: ${reply}`);
    await sleep(250);
  }
}
