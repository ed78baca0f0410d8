/**
 * Times preparing and signing on run files, beside parsing the same steps from JSON.
 * Run it with `npx tsx test/bench/signing.ts RUNS...`.
 */
import { readEvents } from '../../src/ingest/load.ts';
import { signAll } from '../signature/sign.ts';

const ROUNDS = 3;

const runs = [];
for await (const events of readEvents(process.argv.slice(2), console.error)) {
  runs.push(events.filter(({ kind }) => kind === 'call'));
}
const steps = runs.flat().length;
const texts = runs.map((run) => JSON.stringify(run));

function microsecondsAStep(work) {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / steps;
  });
  return Math.min(...rounds);
}

const parsing = microsecondsAStep(() => {
  for (const text of texts) JSON.parse(text);
});
const signing = microsecondsAStep(() => {
  for (const run of runs) signAll(run);
});
console.log(`${steps} steps: ${signing.toFixed(1)} µs of CPU each to prepare and sign`);
console.log(`${(signing / parsing).toFixed(1)} times the ${parsing.toFixed(1)} µs that JSON.parse takes`);
