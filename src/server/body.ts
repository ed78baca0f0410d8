import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { LIMITS } from '../domain/limits.ts';
import { messageOf, Refusal } from '../domain/refusal.ts';
import { parseJsonBody } from '../ingest/json-body.ts';

const inflate = promisify(gunzip);
const CHUNK_BYTES = 256 * 1024;

const tooLarge = (): Refusal =>
  new Refusal('too_large', `the body is over ${LIMITS.body_bytes / 2 ** 20} MiB: send smaller batches`);

/** Reads Node's own stream, which is several times as fast as the web stream laid over it. */
function collect(request: IncomingMessage): Promise<Buffer> {
  if (Number(request.headers['content-length']) > LIMITS.body_bytes) throw tooLarge();
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > LIMITS.body_bytes) reject(tooLarge());
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new Refusal('invalid', 'the connection broke before the body ended')));
  });
}

/** The request's body, decompressed and within the limit. */
export async function readBody(c: Context): Promise<Uint8Array> {
  const { incoming } = c.env as HttpBindings;
  const encoding = incoming.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return collect(incoming);
  if (encoding !== 'gzip') {
    throw new Refusal('unsupported', `the content encoding ${encoding} is not supported: use gzip`);
  }
  const limits = { maxOutputLength: LIMITS.body_bytes, chunkSize: CHUNK_BYTES };
  return inflate(await collect(incoming), limits).catch((error: unknown) => {
    throw error instanceof RangeError
      ? tooLarge()
      : new Refusal('invalid', `the body is not gzip: ${messageOf(error)}`);
  });
}

export async function readJson(c: Context): Promise<unknown> {
  return parseJsonBody(await readBody(c));
}
