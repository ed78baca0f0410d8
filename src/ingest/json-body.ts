import { LIMITS } from '../domain/limits.ts';
import { Refusal } from '../domain/refusal.ts';
import { checkValueCount } from './otlp/record.ts';
import { textOf } from './text.ts';

const [QUOTE, BACKSLASH, BRACE, BRACKET] = Buffer.from('"\\{[');

function countContainers(body: Uint8Array): number {
  let count = 0;
  let quoted = false;
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) quoted = !quoted;
    else if (byte === BACKSLASH) at++;
    else if (!quoted && (byte === BRACE || byte === BRACKET)) count++;
  }
  return count;
}

/** Parses a request's JSON. An empty body reads as an empty object. */
export function parseJsonBody(body: Uint8Array): unknown {
  // A body of tiny objects would take gigabytes to parse, so they are counted first.
  if (body.length > LIMITS.values) checkValueCount(countContainers(body));
  const text = textOf(body, 'the body');
  try {
    return JSON.parse(text || '{}');
  } catch {
    // The parser's message quotes the body, which may hold a secret.
    throw new Refusal('invalid', 'the body is not valid JSON');
  }
}
