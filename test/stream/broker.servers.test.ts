import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { freePort } from '../servers/daemon.ts';
import { type Broker, startKafka } from '../servers/kafka.ts';
import { kafkaSite } from './kafka-site.ts';
import { calls, createLedger, eventually } from './ledger.ts';

let broker: Broker;
beforeAll(async () => {
  broker = await startKafka({ secure: true });
});
afterAll(() => broker?.stop());
afterEach(() => vi.unstubAllEnvs());

describe('TLS and SASL', () => {
  const site = (listener, kafka) => kafkaSite({ brokers: [broker.secured[listener]], kafka });
  const withSasl = (mechanism, password) => {
    const { ca, username } = broker.secured;
    vi.stubEnv('TRAPLINE_KAFKA_PASSWORD', password);
    return site('sasl', { tls: { ca }, sasl: { mechanism, username } });
  };

  test.each([
    ['TLS', ({ ca }) => site('tls', { tls: { ca } })],
    ['a client certificate', ({ ca, key }) => site('mutual', { tls: { ca, cert: ca, key } })],
    ['PLAIN', ({ password }) => withSasl('plain', password)],
    ['SCRAM', ({ password }) => withSasl('scram-sha-512', password)],
  ])('events flow with %s', async (_name, siteOf) => {
    const stream = await siteOf(broker.secured).open();
    const ledger = createLedger();
    await stream.consume(ledger);
    await stream.publish(calls('run', 2));
    await eventually(() => expect(ledger.events).toHaveLength(2));
  });

  test.each([
    ['an unknown certificate', () => site('tls', { tls: true }), /self.signed certificate/],
    ['no TLS', () => site('tls', {}), /Check the brokers, kafka.tls/],
    ['no client certificate', ({ ca }) => site('mutual', { tls: { ca } }), /cannot use Kafka/],
    ['a missing file', () => site('tls', { tls: { ca: '/no/such.pem' } }), /kafka.tls.ca: .*no such file/],
    ['a wrong password', () => withSasl('plain', 'wrong'), /authentication failed/i],
    ['no password', () => withSasl('plain', ''), /set TRAPLINE_KAFKA_PASSWORD/],
  ])('%s is refused at start', async (_name, siteOf, message) => {
    await expect(siteOf(broker.secured).open()).rejects.toThrow(message);
  });
});

test('a broker that is absent or misspelt is named at start', async () => {
  const absent = `127.0.0.1:${await freePort()}`;
  await expect(kafkaSite({ brokers: [absent] }).open()).rejects.toThrow(`cannot use Kafka at ${absent}`);
  await expect(kafkaSite({ brokers: [`kafka://${absent}`] }).open()).rejects.toThrow('host:port');
});

test('more replicas than brokers are refused with the reason', async () => {
  const site = kafkaSite({ brokers: broker.brokers, kafka: { replicas: 3 } });
  await expect(site.open()).rejects.toThrow(/events cannot be created: .*replication/i);
});

test.each([
  ['killed', () => broker.halt('SIGKILL'), () => broker.start()],
  ['frozen', () => process.kill(broker.pid, 'SIGSTOP'), () => process.kill(broker.pid, 'SIGCONT')],
])('while the broker is %s it refuses, and then all of it recovers', async (_name, harm, heal) => {
  const site = kafkaSite({ brokers: broker.brokers, kafka: { send_timeout_seconds: 2 } });
  const [gateway, worker] = [await site.open(), await site.open()];
  const ledger = createLedger();
  const heard = [];
  await Promise.all([worker.consume(ledger), gateway.listen((notices) => heard.push(...notices))]);
  await gateway.publish(calls('before', 1));

  await harm();
  await expect(gateway.publish(calls('during', 1))).rejects.toMatchObject({ kind: 'unavailable' });
  const atOnce = Promise.race([gateway.publish(calls('during', 1)), new Promise(setImmediate)]);
  await expect(atOnce).rejects.toMatchObject({ kind: 'unavailable' });
  expect(gateway.trouble()).toMatch(/cannot write/);
  await eventually(() => expect(worker.trouble()).toMatch(/cannot (read|store)/));
  expect(await gateway.lag()).toBeNaN();

  await heal();
  await eventually(() => expect([gateway.trouble(), worker.trouble()]).toEqual([undefined, undefined]));
  await eventually(() => gateway.publish(calls('after', 1)));
  await eventually(() => expect(ledger.ids()).toEqual(expect.arrayContaining(['before-0', 'after-0'])));
  await eventually(() => {
    worker.announce([{ kind: 'reply', token: 'hello', verdict: null, advice: null }]);
    expect(heard).not.toEqual([]);
  });
});

test('a topic that is deleted is made again, and read from its start', async () => {
  const site = kafkaSite({ brokers: broker.brokers, kafka: { partitions: 1 } });
  const stream = await site.open();
  const ledger = createLedger();
  await stream.consume(ledger);
  for (const event of calls('old', 20)) await stream.publish([event]);
  await eventually(() => expect(ledger.events).toHaveLength(20));
  await site.admin((admin) => admin.deleteTopics({ topics: [`${site.prefix}.events`] }));
  await eventually(() => expect(site.logged.join()).toMatch(/cannot read/));
  await eventually(() => stream.publish(calls('new', 1)));
  await eventually(() => expect(ledger.ids('new')).toEqual(['new-0']));
  expect(site.logged.join()).toMatch(/no longer has offset 20/);
});

test('offsets in one Kafka cluster say nothing of another', async () => {
  const ledger = createLedger();
  const old = kafkaSite({ kafka: { partitions: 1 } });
  const replacement = kafkaSite({ brokers: broker.brokers, kafka: old.input.kafka });
  for (const [at, site] of [old, replacement].entries()) {
    const stream = await site.open();
    await stream.publish(calls('run', 1, at));
    await stream.consume(ledger);
    await eventually(() => expect(ledger.ids()).toContain(`run-${at}`));
    await stream.close();
  }
});
