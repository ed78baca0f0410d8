import { constants } from 'node:buffer';
import { on } from 'node:events';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf, Refusal } from '../../domain/refusal.ts';

const CHUNK_BYTES = 1 << 20;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
export const NEWLINE = 10;

/** A line or a JSON document has to fit in one string. */
export function checkLength(length: number): void {
  if (length <= constants.MAX_STRING_LENGTH) return;
  throw new Refusal('too_large', 'one JSON value is over 512 MB: write one run or request a line');
}

/** Listens for data, since iterating a stream would drop what it had unpacked before an error. */
async function* unzipped(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  try {
    for await (const [chunk] of on(gunzip, 'data', { close: ['end'], highWaterMark: 8 })) yield chunk;
  } catch (cause) {
    throw new Refusal('invalid', `the gzip data is damaged or cut short (${messageOf(cause)})`, { cause });
  } finally {
    gunzip.destroy();
  }
}

/** Reads only forwards, so that `path` may be a pipe. */
async function* readBytes(path: string): AsyncGenerator<Buffer> {
  const rest = createReadStream(path, { highWaterMark: CHUNK_BYTES }).iterator();
  const { value: first, done } = await rest.next();
  if (done) return;
  async function* chunks(): AsyncGenerator<Buffer> {
    yield first;
    yield* rest;
  }
  try {
    yield* GZIP_MAGIC.equals(first.subarray(0, 2)) ? unzipped(chunks()) : chunks();
  } finally {
    await rest.return?.();
  }
}

/** A file's lines, gzipped or not, some at a time. Each keeps its line break, if it has one. */
export async function* readLines(path: string): AsyncGenerator<Buffer[]> {
  let begun: Buffer[] = [];
  for await (const chunk of readBytes(path)) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE) + 1; end > 0; end = chunk.indexOf(NEWLINE, start) + 1) {
      const rest = chunk.subarray(start, end);
      lines.push(begun.length === 0 ? rest : Buffer.concat([...begun, rest]));
      begun = [];
      start = end;
    }
    if (start < chunk.length) begun.push(chunk.subarray(start));
    checkLength(begun.reduce((length, part) => length + part.length, 0));
    yield lines;
  }
  if (begun.length > 0) yield [Buffer.concat(begun)];
}
