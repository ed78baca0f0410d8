import { onTestFinished } from 'vitest';
import { parseConfig } from '../../src/config/config.ts';
import { createClient, withAdmin } from '../../src/stream/kafka/client.ts';
import { openKafkaStream } from '../../src/stream/kafka/kafka-stream.ts';
import { freshName, brokers as sharedBrokers } from '../servers/shared.ts';
import { eventually } from './ledger.ts';

/** Topics of a test's own: streams on them, and a plain client to write and read beside the streams. */
export function kafkaSite({ brokers = sharedBrokers(), kafka = {}, ...rest } = {}) {
  const prefix = freshName();
  const own = { otlp_spans: [`${prefix}.spans`], otlp_logs: [`${prefix}.logs`] };
  const input = { ...rest, kafka: { prefix, partitions: 4, session_seconds: 6, ...own, ...kafka } };
  const config = parseConfig(input);
  const logged = [];
  const log = { info: () => {}, warn: (message) => logged.push(message) };
  const client = () => createClient(brokers, config.kafka, log);
  const admin = (use) => withAdmin(client(), use);

  async function open(options = {}) {
    const stream = await openKafkaStream({ brokers, config, log, ...options });
    onTestFinished(() => stream.close());
    return stream;
  }

  async function write(topic, messages, compression = 0) {
    const producer = client().kafka.producer({ createPartitioner: () => () => 0 });
    await producer.connect();
    await producer.send({ topic: `${prefix}.${topic}`, messages, compression });
    await producer.disconnect();
  }

  /** All that the topic holds now. */
  async function read(name) {
    const topic = `${prefix}.${name}`;
    const ends = await admin((admin) => admin.fetchTopicOffsets(topic));
    const count = ends.reduce((total, { high }) => total + Number(high), 0);
    const records = [];
    const consumer = client().kafka.consumer({ groupId: freshName(), maxWaitTimeInMs: 50 });
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => void records.push(message) });
    await eventually(() => {
      if (records.length < count) throw new Error(`read ${records.length} of ${count} records`);
    });
    await consumer.disconnect();
    return records;
  }

  const letters = async () => (await read('dead-letters')).map(({ value }) => JSON.parse(value));
  return { prefix, brokers, input, logged, admin, open, write, read, letters };
}
