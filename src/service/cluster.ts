import type { Logger } from 'pino';
import type { Config } from '../config/config.ts';
import { createRedactor } from '../ingest/redact.ts';
import type { Metrics } from '../notify/metrics/metrics.ts';
import { openKafkaStream } from '../stream/kafka/kafka-stream.ts';
import type { Stream } from '../stream/stream.ts';
import type { Gateway } from './gateway.ts';

export interface Cluster {
  readonly stream: Stream;
  /** Starts passing an OpenTelemetry Collector's topics to the gateway. */
  relay(gateway: Gateway): Promise<void>;
}

export interface ClusterOptions {
  readonly brokers: readonly string[];
  readonly config: Config;
  readonly metrics: Metrics;
  readonly log: Logger;
}

export async function joinCluster({ brokers, config, log }: ClusterOptions): Promise<Cluster> {
  const redact = createRedactor(config);
  const stream = await openKafkaStream({ brokers: [...brokers], settings: config.kafka, redact, log });
  return { stream, relay: (gateway) => stream.relay((request) => gateway.acceptOtlp(request)) };
}
