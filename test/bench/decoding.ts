/**
 * Times reading spans, from bytes to events, beside a bare JSON.parse of the same spans.
 * Run it with `npx tsx test/bench/decoding.ts RUNS...`.
 */
import { readRecords } from '../../src/ingest/load.ts';
import { readOtlp } from '../../src/ingest/otlp/read.ts';
import { spansOfRun, writeOtlp } from '../../src/ingest/otlp/write.ts';

const MOST_SPANS = 10_000;
const BATCH = 256;
const ROUNDS = 10;

const spans = [];
for await (const record of readRecords(process.argv.slice(2))) {
  if (spans.push(...spansOfRun(record)) >= MOST_SPANS) break;
}

function bodiesIn(encoding) {
  const starts = Array.from({ length: Math.ceil(spans.length / BATCH) }, (_, batch) => batch * BATCH);
  return starts.map((start) => writeOtlp(spans.slice(start, start + BATCH), encoding));
}

function measure(encoding, read) {
  const bodies = bodiesIn(encoding);
  const times = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    for (const body of bodies) read({ signal: 'traces', encoding, body });
    const { user, system } = process.cpuUsage(before);
    return (user + system) / spans.length;
  });
  const bytes = bodies.reduce((sum, body) => sum + body.length, 0);
  return { 'bytes a span': Math.round(bytes / spans.length), 'µs a span': +Math.min(...times).toFixed(1) };
}

console.table({
  protobuf: measure('protobuf', readOtlp),
  JSON: measure('json', readOtlp),
  'JSON.parse alone': measure('json', ({ body }) => JSON.parse(body.toString())),
});
