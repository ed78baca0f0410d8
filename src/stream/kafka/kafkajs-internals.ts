// All that reaches past the public API of kafkajs 2.2.4.
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

const TIMEOUT_CHECK_MS = 2000;

interface RequestQueue {
  readonly pending: readonly unknown[];
  readonly inflight: Map<number, { sentAt: number; requestTimeout: number; timeoutRequest(): void }>;
  requestTimeoutIntervalId?: NodeJS.Timeout;
  isConnected(): boolean;
  destroy(): void;
  scheduleCheckPendingRequests(): void;
  scheduleRequestTimeoutCheck(): void;
}

const queue: RequestQueue = load('kafkajs/src/network/requestQueue').prototype;
const checkPending = queue.scheduleCheckPendingRequests;

function expireRequests(queue: RequestQueue): void {
  for (const request of queue.inflight.values()) {
    if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
  }
  if (!queue.isConnected()) queue.destroy();
}

/**
 * Each connection of kafkajs wakes every millisecond to look for pending requests, though it has none,
 * and ten times a second to look for late ones.
 */
export function quietIdleConnections(): void {
  queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) checkPending.call(this);
  };
  queue.scheduleRequestTimeoutCheck = function (this: RequestQueue): void {
    this.destroy();
    this.requestTimeoutIntervalId = setInterval(expireRequests, TIMEOUT_CHECK_MS, this);
  };
}

/** Thrown by a codec, it ends the reading of a fetch early. The rest is fetched again. */
export const PartialFetch: new (message: string) => Error =
  load('kafkajs/src/errors').KafkaJSPartialMessageError;

const encodeRecord = load('kafkajs/src/protocol/recordBatch/record/v0');

/**
 * Empty records with these headers, to stand for a batch that cannot be decompressed. kafkajs hands a
 * codec a view into the batch, and the count of records is the four bytes before it.
 */
export function standInRecords(compressed: Buffer, headers: Record<string, string>): Buffer {
  const length = new DataView(compressed.buffer).getInt32(compressed.byteOffset - 4);
  const standIn = (offsetDelta: number): Buffer =>
    encodeRecord({ offsetDelta, key: null, value: null, headers }).buffer;
  return Buffer.concat(Array.from({ length }, (_, offsetDelta) => standIn(offsetDelta)));
}
