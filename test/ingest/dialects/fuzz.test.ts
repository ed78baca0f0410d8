import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/domain/limits.ts';
import { Refusal } from '../../../src/domain/refusal.ts';
import { HOOK_AGENTS, readHook } from '../../../src/ingest/dialects/hooks.ts';
import { log, prepare, read, span } from '../../support/telemetry.ts';

// Random names would reach no dialect, so the words are those that the dialects themselves look for.
const FOLDER = 'src/ingest/dialects';
function wordsOf(file) {
  const source = readFileSync(`${FOLDER}/${file}`, 'utf8');
  return [
    ...new Set(
      [...source.matchAll(/'([\w.-]+)'|\.([a-z]+_[a-z_]+)\b/g)].map((match) => match[1] ?? match[2]),
    ),
  ];
}

function valuesOf(words) {
  const word = fc.constantFrom(...words);
  const odd = fc.constantFrom('', '__proto__', '{"a":', '-1', 1e308, -1, 'x'.repeat(LIMITS.name_length + 1));
  const plain = fc.oneof(word, word, odd, fc.integer(), fc.boolean());
  const nested = fc.oneof(
    plain,
    fc.array(plain, { maxLength: 2 }),
    fc.dictionary(word, plain, { maxKeys: 4 }),
  );
  const value = fc.oneof(
    plain,
    nested,
    nested.map((inner) => JSON.stringify(inner)),
  );
  return { word, fields: fc.dictionary(word, value, { maxKeys: 30, size: 'max' }) };
}

test.each(readdirSync(FOLDER).filter((file) => wordsOf(file).length > 10))(
  'records in the words of %s',
  (file) => {
    const { word, fields } = valuesOf(wordsOf(file));
    const sender = fc.constantFrom(file.replace('.ts', ''), 'codex_otel');
    const property = fc.property(sender, word, fields, (service, name, attributes) => {
      const records = [
        span(name, attributes),
        span(`claude_code.${name}`, attributes),
        log(name, attributes, { trace: 'ab' }),
      ];
      const { events } = read(records, { scope: service, resource: { 'service.name': service } });
      expect(prepare(events)).toHaveLength(events.length);
    });
    fc.assert(property, { seed: 1, numRuns: 120 });
  },
);

test.each(HOOK_AGENTS)('hook payloads in the words of %s', (agent) => {
  const { word, fields } = valuesOf([...wordsOf(`${agent}.ts`), 'input', 'output', 'event', 'error', 'tool']);
  const property = fc.property(word, fields, (hook_event_name, given) => {
    let events = [];
    try {
      ({ events } = readHook(agent, {
        session_id: 's',
        input: { sessionID: 's' },
        ...given,
        hook_event_name,
      }));
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
    }
    expect(prepare(events)).toHaveLength(events.length);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
