import type { Reading } from '../../domain/reading.ts';
import { interpret } from '../dialects/interpret.ts';
import { parseJsonBody } from '../json-body.ts';
import { decodeJson } from './json.ts';
import { decodeProtobuf } from './protobuf.ts';
import type { Encoding, Signal } from './record.ts';

/** What an export request says. One that cannot be decoded is refused; a bad record is only counted. */
export function readOtlp(request: { signal: Signal; encoding: Encoding; body: Uint8Array }): Reading {
  const { signal, encoding, body } = request;
  return interpret(encoding === 'json' ? decodeJson(parseJsonBody(body)) : decodeProtobuf(signal, body));
}

/** The same for parsed JSON of either signal: one export request, or a list of them. */
export function readOtlpJson(document: unknown): Reading {
  return interpret(Array.isArray(document) ? document.flatMap(decodeJson) : decodeJson(document));
}
