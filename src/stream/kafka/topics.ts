import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Admin, type ITopicConfig } from 'kafkajs';
import type { KafkaSettings } from '../../config/kafka.ts';
import { messageOf } from '../../domain/refusal.ts';
import { sum } from '../../stats/mean.ts';
import { type Client, withAdmin } from './client.ts';

export interface Topic {
  readonly name: string;
  /** These two apply only if the topic has to be created. */
  readonly partitions: number;
  readonly configs: Readonly<Record<string, number>>;
}

export interface Topics {
  readonly events: Topic;
  readonly notices: Topic;
  readonly deadLetters: Topic;
  /** Those that an OpenTelemetry Collector writes. */
  readonly otlp: readonly Topic[];
}

const MINUTE_MS = 60_000;
const BATCH_OVERHEAD_BYTES = 48_000;
const OTLP_RECORD_BYTES = 8 * 1024 * 1024;
const NOTICE_PARTITIONS = 4;
const LEADER_POLLS = 100;

export function topicsOf(settings: KafkaSettings): Topics {
  const { prefix, partitions } = settings;
  const own = { 'max.message.bytes': settings.record_bytes + BATCH_OVERHEAD_BYTES };
  const fleeting = { ...own, 'retention.ms': 10 * MINUTE_MS, 'segment.ms': 10 * MINUTE_MS };
  const lasting = { ...own, 'retention.ms': -1 };
  return {
    events: { name: `${prefix}.events`, partitions, configs: own },
    notices: { name: `${prefix}.notices`, partitions: NOTICE_PARTITIONS, configs: fleeting },
    deadLetters: { name: `${prefix}.dead-letters`, partitions: 1, configs: lasting },
    otlp: [...settings.otlp_spans, ...settings.otlp_logs].map((name) => ({
      name,
      partitions,
      configs: { 'max.message.bytes': OTLP_RECORD_BYTES },
    })),
  };
}

function creation({ name, partitions, configs }: Topic, replicas: number): ITopicConfig {
  // With three copies, a write that is acknowledged is on two brokers.
  const all = { ...configs, 'min.insync.replicas': Math.max(1, replicas - 1) };
  return {
    topic: name,
    numPartitions: partitions,
    replicationFactor: replicas,
    configEntries: Object.entries(all).map(([key, value]) => ({ name: key, value: String(value) })),
  };
}

async function missingAmong(admin: Admin, topics: readonly Topic[]): Promise<Topic[]> {
  const existing = new Set(await admin.listTopics());
  return topics.filter(({ name }) => !existing.has(name));
}

async function create(admin: Admin, topic: ITopicConfig): Promise<void> {
  try {
    // kafkajs's own wait fails on a KRaft broker that has not heard of the topic yet.
    await admin.createTopics({ topics: [topic], waitForLeaders: false });
  } catch (error) {
    const cause = error instanceof kafkajs.KafkaJSAggregateError ? error.errors[0] : error;
    throw new Error(`the topic ${topic.topic} cannot be created: ${messageOf(cause)}`, { cause });
  }
}

/** Creates the topics that are missing. One that exists is left as it is. */
export function ensureTopics(client: Client, topics: readonly Topic[]): Promise<void> {
  return withAdmin(client, async (admin) => {
    let missing = await missingAmong(admin, topics);
    if (missing.length === 0) return;
    const { brokers } = await admin.describeCluster();
    const replicas = client.settings.replicas ?? Math.min(3, brokers.length);
    for (const topic of missing) await create(admin, creation(topic, replicas));
    for (let polls = 0; missing.length > 0 && polls < LEADER_POLLS; polls++) {
      await sleep(50);
      missing = await missingAmong(admin, missing);
    }
  });
}

/** Records in these topics past the group's committed offsets. */
export async function lagOf(admin: Admin, groupId: string, topics: readonly Topic[]): Promise<number> {
  const lags: number[] = [];
  for (const { name } of topics) {
    const [group] = await admin.fetchOffsets({ groupId, topics: [name] });
    const committed = new Map(group?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
    for (const { partition, low, high } of await admin.fetchTopicOffsets(name)) {
      const read = Math.max(Number(low), committed.get(partition) ?? 0);
      lags.push(Math.max(0, Number(high) - read));
    }
  }
  return sum(lags);
}
