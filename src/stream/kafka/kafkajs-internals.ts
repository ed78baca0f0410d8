// All that reaches past the public API of kafkajs 2.2.4.
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests(): void;
}

const queue: RequestQueue = load('kafkajs/src/network/requestQueue').prototype;
const schedule = queue.scheduleCheckPendingRequests;

/** kafkajs sets a timer for its pending requests even when it has none, and so wakes every millisecond. */
export function quietIdleConnections(): void {
  queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) schedule.call(this);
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
