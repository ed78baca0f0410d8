import { open } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

const CHUNK_BYTES = 1 << 20;
const GZIP_MAGIC = 0x1f8b;
const NEWLINE = 10;

async function openBytes(path: string): Promise<Readable> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0);
  const bytes = file.createReadStream({ start: 0, highWaterMark: CHUNK_BYTES });
  if (buffer.readUInt16BE() !== GZIP_MAGIC) return bytes;
  return pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

/** A file's lines, gzipped or not, some at a time. Each keeps its line break, if it has one. */
export async function* readLines(path: string): AsyncGenerator<Buffer[]> {
  let begun: Buffer[] = [];
  for await (const chunk of (await openBytes(path)) as AsyncIterable<Buffer>) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE) + 1; end > 0; end = chunk.indexOf(NEWLINE, start) + 1) {
      const rest = chunk.subarray(start, end);
      lines.push(begun.length === 0 ? rest : Buffer.concat([...begun, rest]));
      begun = [];
      start = end;
    }
    if (start < chunk.length) begun.push(chunk.subarray(start));
    yield lines;
  }
  if (begun.length > 0) yield [Buffer.concat(begun)];
}
