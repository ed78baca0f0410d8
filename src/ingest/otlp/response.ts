import type { Reading } from '../../domain/reading.ts';
import { MessageWriter } from './encode.ts';
import type { Encoding, Signal } from './record.ts';

const REJECTED_KEYS = { traces: 'rejectedSpans', logs: 'rejectedLogRecords' } as const;

/** An export response. That of a full success is empty, whatever the signal. */
export function successResponse(encoding: Encoding): Buffer {
  return Buffer.from(encoding === 'json' ? '{}' : '');
}

export function exportResponse(signal: Signal, encoding: Encoding, rejected: Reading['rejected']): Buffer {
  if (!rejected) return successResponse(encoding);
  if (encoding === 'json') {
    const partialSuccess = {
      [REJECTED_KEYS[signal]]: String(rejected.count),
      errorMessage: rejected.message,
    };
    return Buffer.from(JSON.stringify({ partialSuccess }));
  }
  const out = new MessageWriter();
  out.embed(1, () => {
    out.writeVarintField(1, rejected.count);
    out.writeStringField(2, rejected.message);
  });
  return Buffer.from(out.finish());
}

/** A `google.rpc.Status`, which is the body of every OTLP error over HTTP. */
export function statusResponse(encoding: Encoding, code: number, message: string): Buffer {
  if (encoding === 'json') return Buffer.from(JSON.stringify({ code, message }));
  const out = new MessageWriter();
  out.writeVarintField(1, code);
  out.writeStringField(2, message);
  return Buffer.from(out.finish());
}
