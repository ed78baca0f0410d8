import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sizeOf } from '../../src/stream/kafka/envelope.ts';
import { packEvents, unpackEvents } from '../../src/stream/kafka/event-records.ts';
import { call } from './ledger.ts';

const LIMIT = 2000;
const warnings = [];
const client = { settings: { record_bytes: LIMIT }, log: { warn: (message) => warnings.push(message) } };

test("records keep within the limit, and hold each run's events in order", () => {
  const run = fc.constantFrom('a', 'b', '__proto__', '語');
  const output = fc.string({ unit: 'binary', maxLength: 250, size: 'max' });
  const property = fc.property(fc.array(fc.tuple(run, output), { maxLength: 80, size: 'max' }), (pairs) => {
    const events = pairs.map(([run_id, text], at) => call(run_id, `c${at}`, text));
    const records = packEvents(events, client);
    expect(records.filter((record) => sizeOf(record) > LIMIT)).toEqual([]);
    for (const [run_id] of pairs.slice(0, 4)) {
      const carried = records.filter(({ key }) => key === run_id).flatMap(({ value }) => unpackEvents(value));
      expect(carried).toEqual(events.filter((event) => event.run_id === run_id));
    }
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

test('a call too large for a record goes without its text, with a warning', () => {
  const events = [call('run', 'huge', 'x'.repeat(LIMIT)), call('run', 'small', 'kept')];
  const carried = packEvents(events, client).flatMap(({ value }) => unpackEvents(value));
  expect(carried).toEqual([call('run', 'huge'), events[1]]);
  expect(warnings).toEqual([expect.stringContaining('kafka.record_bytes')]);
});

test('any other event that is too large is refused', () => {
  const info = { kind: 'info', run_id: 'run', info: { task_text: 'x'.repeat(LIMIT) } };
  expect(() => packEvents([info], client)).toThrow(/larger than kafka.record_bytes/);
});

test('fields from a later release are passed on', () => {
  const events = [{ ...call('run', 'c1'), colour: 'red' }];
  expect(unpackEvents(Buffer.from(JSON.stringify({ version: 1, events, note: 'new' })))).toEqual(events);
});
