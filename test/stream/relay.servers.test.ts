import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/domain/limits.ts';
import { Refusal } from '../../src/domain/refusal.ts';
import { kafkaSite } from './kafka-site.ts';
import { eventually } from './ledger.ts';

const { GZIP } = kafkajs.CompressionTypes;
const values = (...texts) => texts.map((value) => ({ value }));

async function relaying(site, answer = async (_text) => undefined) {
  const stream = await site.open();
  const accepted = [];
  await stream.relay(async ({ signal, encoding, body }) => {
    const text = Buffer.from(body.subarray(0, 40)).toString();
    const rejected = await answer(text);
    accepted.push([signal, encoding, text]);
    return rejected;
  });
  const drained = () => eventually(async () => expect(await stream.lag()).toBe(0));
  return { stream, accepted, drained };
}

test('tells signal and encoding apart, and goes on where it stopped', async () => {
  const site = kafkaSite();
  const first = await relaying(site);
  // A protobuf whose first message has 123 bytes looks like JSON after a blank line.
  await site.write('spans', values('{"resourceSpans":[]}', '\n{'));
  await eventually(() => expect(first.accepted).toHaveLength(2));
  await first.stream.close();
  await site.write('logs', values('{"resourceLogs":[]}'), GZIP);
  const second = await relaying(site);
  await second.drained();
  expect([...first.accepted, ...second.accepted]).toEqual([
    ['traces', 'json', '{"resourceSpans":[]}'],
    ['traces', 'protobuf', '\n{'],
    ['logs', 'json', '{"resourceLogs":[]}'],
  ]);
});

test('commits only what was accepted, and buries what never can be', async () => {
  const site = kafkaSite();
  let busy = true;
  const { stream, accepted, drained } = await relaying(site, async (text) => {
    if (text === 'junk') throw new Refusal('invalid', 'not OTLP');
    if (text === 'later' && busy) throw new Refusal('busy', 'come back');
    return text === 'partly' ? { count: 2, message: 'the run id is too long' } : undefined;
  });
  await site.write('spans', values('first', 'later', 'junk', 'partly'));
  await eventually(async () => expect(await stream.lag()).toBe(3));
  busy = false;
  await drained();
  expect(new Set(accepted.map(([, , text]) => text))).toEqual(new Set(['first', 'later', 'partly']));
  const reasons = (await site.letters()).map(({ reason }) => reason);
  expect(reasons).toEqual(['not OTLP', '2 rejected: the run id is too long']);
});

test('a batch that inflates past the limit is buried, and large ones that do not are all read', async () => {
  const site = kafkaSite();
  const { accepted, drained } = await relaying(site);
  const filled = (letter, share) => Buffer.alloc(LIMITS.body_bytes * share, letter);
  await site.write('spans', values('before'));
  await site.write('spans', values(filled('x', 0.5), filled('y', 0.5)), GZIP);
  for (const letter of 'abc') await site.write('spans', values(filled(letter, 0.5)), GZIP);
  await drained();
  expect(accepted.map(([, , text]) => text.slice(0, 3))).toEqual(['bef', 'aaa', 'bbb', 'ccc']);
  const reason = expect.stringMatching(/cannot be decompressed/);
  expect(await site.letters()).toMatchObject([
    { offset: 1, reason },
    { offset: 2, reason },
  ]);
});

// A topic that names a compression has the broker's own Java codec compress all that is written to it.
test.each(['gzip', 'snappy', 'lz4', 'zstd'])('reads %s, within the limit', async (compression) => {
  const site = kafkaSite();
  const configEntries = [
    { name: 'compression.type', value: compression },
    { name: 'max.message.bytes', value: '8000000' },
  ];
  await site.admin((admin) =>
    admin.createTopics({ topics: [{ topic: `${site.prefix}.spans`, configEntries }], waitForLeaders: false }),
  );
  const stream = await site.open();
  const bodies = [];
  await stream.relay(async ({ body }) => void bodies.push(Buffer.from(body).toString()));
  const text = Array.from({ length: 50_000 }, (_, line) => `line ${line * line}`).join('\n');
  await site.write('spans', values(Buffer.alloc(LIMITS.body_bytes + 1)), GZIP);
  await site.write('spans', values(text, 'short'));
  await eventually(() => expect(bodies).toHaveLength(2));
  expect(bodies).toEqual([text, 'short']);
  expect(await site.letters()).toMatchObject([{ offset: 0, reason: expect.stringMatching(/decompressed/) }]);
});
