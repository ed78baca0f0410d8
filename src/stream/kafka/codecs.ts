import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import kafkajs, { type KafkaMessage } from 'kafkajs';
import lz4js from 'lz4js';
import snappyjs from 'snappyjs';
import { LIMITS } from '../../domain/limits.ts';
import { messageOf, Refusal } from '../../domain/refusal.ts';
import { PartialFetch, standInRecords } from './kafkajs-internals.ts';

type Inflate = (compressed: Buffer) => Buffer;

const LIMIT = LIMITS.body_bytes;
const FAULT_HEADER = 'trapline-fault';
/** Java's producers put snappy blocks in a frame of their own. Go's write one bare block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

function withinLimit(size: number): number {
  if (size > LIMIT) throw new Error(`it holds more than ${LIMIT} bytes`);
  return size;
}

const gzip: Inflate = (compressed) => gunzipSync(compressed, { maxOutputLength: LIMIT });

const snappy: Inflate = (compressed) => {
  const framed = compressed.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC);
  if (!framed) return snappyjs.uncompress(compressed, LIMIT);
  const blocks: Buffer[] = [];
  let room = LIMIT;
  for (let at = XERIAL_HEADER_BYTES; at < compressed.length; ) {
    const end = at + 4 + compressed.readUInt32BE(at);
    const block = snappyjs.uncompress(compressed.subarray(at + 4, end), room);
    blocks.push(block);
    room -= block.length;
    at = end;
  }
  return Buffer.concat(blocks);
};

const lz4: Inflate = (compressed) => {
  const space = Buffer.alloc(Math.min(lz4js.decompressBound(compressed), LIMIT));
  const size = withinLimit(lz4js.decompressFrame(compressed, space));
  // The bound is often megabytes too high, and a view would keep all of it alive.
  return Buffer.from(space.subarray(0, size));
};

const zstd: Inflate = (compressed) => {
  const blocks: Uint8Array[] = [];
  let size = 0;
  const decompressor = new Decompress((block) => {
    size = withinLimit(size + block.length);
    blocks.push(block);
  });
  decompressor.push(compressed, true);
  return Buffer.concat(blocks);
};

/** Bytes inflated so far out of each fetch. Its batches are views into one buffer. */
const inflatedFrom = new WeakMap<ArrayBufferLike, number>();

/** A codec that throws would stop its partition for good, so a bad batch becomes marked records. */
function bounded(inflate: Inflate): Inflate {
  return (compressed) => {
    const before = inflatedFrom.get(compressed.buffer) ?? 0;
    if (before >= LIMIT) throw new PartialFetch('enough for one fetch');
    try {
      const records = inflate(compressed);
      inflatedFrom.set(compressed.buffer, before + records.length);
      return records;
    } catch (error) {
      inflatedFrom.set(compressed.buffer, LIMIT);
      return standInRecords(compressed, { [FAULT_HEADER]: messageOf(error) });
    }
  };
}

/** Teaches kafkajs to read every compression that Kafka has. */
export function registerCodecs(): void {
  const { GZIP, Snappy, LZ4, ZSTD } = kafkajs.CompressionTypes;
  const inflaters = [
    [GZIP, gzip],
    [Snappy, snappy],
    [LZ4, lz4],
    [ZSTD, zstd],
  ] as const;
  for (const [type, inflate] of inflaters) {
    // The one codec that kafkajs can also write stays able to, for other users in this process.
    const codec = { ...(type === GZIP && kafkajs.CompressionCodecs[type]()), decompress: bounded(inflate) };
    kafkajs.CompressionCodecs[type] = () => codec;
  }
}

/** The bytes of a record, or a refusal that says why it has none. */
export function bodyOf({ value, headers }: KafkaMessage): Buffer {
  if (value !== null) return value;
  const fault = headers?.[FAULT_HEADER];
  throw new Refusal('invalid', fault ? `its batch cannot be decompressed: ${fault}` : 'it has no value');
}
