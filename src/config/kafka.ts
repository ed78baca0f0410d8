import { z } from 'zod';

/** Holds the SASL password, so that the configuration file holds no secret. */
export const KAFKA_PASSWORD_VARIABLE = 'TRAPLINE_KAFKA_PASSWORD';

const topicName = z.string().regex(/^[\w.-]{1,200}$/, 'expected letters, digits, ".", "_" or "-"');

/** Paths of PEM files. Without `ca`, the authorities that Node.js knows are trusted. */
const tlsFilesSchema = z
  .strictObject({ ca: z.string().optional(), cert: z.string().optional(), key: z.string().optional() })
  .refine(({ cert, key }) => (cert === undefined) === (key === undefined), 'cert and key go together');

const saslSchema = z.strictObject({
  mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']),
  username: z.string().min(1),
});

export const kafkaSchema = z.strictObject({
  prefix: topicName.default('trapline'),
  partitions: z.int().min(1).max(1000).default(12),
  /** By default three, or as many as there are brokers. */
  replicas: z.int().positive().optional(),
  /** The default fits a broker's own default limit. */
  record_bytes: z.int().min(16_384).default(1_000_000),
  queue_bytes: z.int().positive().default(32_000_000),
  send_timeout_seconds: z.number().positive().default(5),
  session_seconds: z.number().min(6).default(10),
  otlp_spans: z.array(topicName).default(['otlp_spans']),
  otlp_logs: z.array(topicName).default(['otlp_logs']),
  tls: z.union([z.boolean(), tlsFilesSchema]).default(false),
  sasl: saslSchema.optional(),
});

export type KafkaSettings = z.output<typeof kafkaSchema>;
