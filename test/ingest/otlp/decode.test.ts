import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../../src/domain/limits.ts';
import { Refusal } from '../../../src/domain/refusal.ts';
import { MessageWriter } from '../../../src/ingest/otlp/encode.ts';
import { readOtlp, readOtlpJson } from '../../../src/ingest/otlp/read.ts';
import { spansOfRun, writeOtlp } from '../../../src/ingest/otlp/write.ts';
import { prepare, read, request, runsOf, T0, toolSpan } from '../../support/telemetry.ts';

const RUN = { 'gen_ai.conversation.id': 'r1' };
const readBytes = (encoding, body, signal = 'traces') => readOtlp({ signal, encoding, body });
const refusal = (kind, message) => expect.objectContaining({ kind, message: expect.stringMatching(message) });

function spanWith(write) {
  const out = new MessageWriter();
  const pair = (key, value) =>
    out.embed(9, () => {
      out.writeStringField(1, key);
      out.embed(2, value);
    });
  const body = () => {
    out.writeStringField(5, 'execute_tool bash');
    pair('gen_ai.conversation.id', () => out.writeStringField(1, 'r1'));
    write(out, pair);
  };
  out.embed(1, () => out.embed(2, () => out.embed(2, body)));
  return out.finish();
}

describe('protobuf', () => {
  test('structured values, negative numbers and unknown fields', () => {
    const body = spanWith((out, pair) => {
      out.writeFixed32Field(16, 1);
      out.writeStringField(99, 'from a later version');
      pair('process.exit.code', () => out.writeVarintField(3, -9));
      const list = () => out.embed(5, () => out.embed(1, () => out.writeDoubleField(4, 0.5)));
      const entry = () => {
        out.writeStringField(1, '__proto__');
        out.embed(2, list);
      };
      pair('gen_ai.tool.call.arguments', () => out.embed(6, () => out.embed(1, entry)));
    });
    const call = readBytes('protobuf', body).events.at(-1);
    expect(call).toMatchObject({ run_id: 'r1', tool: 'bash', exit_code: -9 });
    expect(JSON.stringify(call.args)).toBe('{"__proto__":[0.5]}');
  });

  test('a body cut anywhere is refused', () => {
    const body = spanWith(() => {});
    for (let length = 1; length < body.length; length++) {
      expect(() => readBytes('protobuf', body.subarray(0, length))).toThrow(refusal('invalid', /not OTLP/));
    }
  });

  test('a value that nests too deep costs only its record', () => {
    const body = spanWith((out, pair) => {
      const nest = (levels) => levels && out.embed(5, () => out.embed(1, () => nest(levels - 1)));
      pair('gen_ai.tool.call.arguments', () => nest(LIMITS.nesting + 1));
    });
    expect(readBytes('protobuf', body).rejected).toEqual({
      count: 1,
      message: expect.stringMatching(/nests/),
    });
  });

  test('too many records, or too many values, are refused', () => {
    const repeated = (field, count) => Buffer.alloc(2 * count, Buffer.from([(field << 3) | 2, 0]));
    const out = new MessageWriter();
    out.embed(1, () => out.writeBytesField(2, repeated(2, LIMITS.records + 1)));
    expect(() => readBytes('protobuf', out.finish())).toThrow(refusal('too_large', /records/));
    expect(() => readBytes('protobuf', repeated(1, LIMITS.values + 1))).toThrow(
      refusal('too_large', /values/),
    );
  });
});

describe('JSON', () => {
  test('ids in upper case or base64, times as numbers, and nulls', () => {
    const id = Buffer.from('fbff'.repeat(8), 'hex');
    const spans = [id.toString('hex').toUpperCase(), id.toString('base64')].map((traceId, at) => ({
      ...toolSpan('bash', {}, { at: at + 1 }),
      traceId,
      parentSpanId: '',
      startTimeUnixNano: T0 * 1e6,
      events: null,
      status: { code: 'STATUS_CODE_ERROR' },
    }));
    const [run] = runsOf(readOtlpJson({ batches: [{ instrumentationLibrarySpans: [{ spans }] }] }));
    expect(run.run_id).toBe(id.toString('hex'));
    expect(run.steps).toMatchObject([
      { time: T0, failed: true },
      { time: T0, failed: true },
    ]);
  });

  test('calls within one millisecond keep their order', () => {
    const at = (id, micros) => ({
      ...toolSpan(`t${micros}`, RUN, { id }),
      startTimeUnixNano: `${T0}${micros}000`,
    });
    expect(runsOf(read([at(1, 900), at(2, 100)]))[0].steps.map(({ tool }) => tool)).toEqual(['t100', 't900']);
  });

  test.each(['{"resourceSpans":', '[]', '7', '{"resourceSpans":{}}', '{"resourceLogs":[null]}'])(
    '%s is refused',
    (text) => expect(() => readBytes('json', Buffer.from(text))).toThrow(refusal('invalid', /JSON/)),
  );

  test("protobuf's own field names are refused, and not dropped in silence", () => {
    const body = Buffer.from('{"resource_spans":[]}');
    expect(() => readBytes('json', body)).toThrow(refusal('invalid', /lowerCamelCase/));
  });

  test('a body of tiny objects is refused before it is parsed', () => {
    const body = Buffer.alloc(LIMITS.values + 1, '[');
    expect(() => readBytes('json', body)).toThrow(refusal('too_large', /values/));
    const code = toolSpan('cat', { ...RUN, 'gen_ai.tool.call.result': `x"${body}` });
    expect(readBytes('json', Buffer.from(JSON.stringify(request([code])))).rejected).toBeUndefined();
  });
});

describe('a bad record', () => {
  const long = 'x'.repeat(LIMITS.name_length + 1);

  test.each(['gen_ai.conversation.id', 'gen_ai.tool.name', 'gen_ai.tool.call.id', 'trapline.step.lane'])(
    'with too long a %s is counted, and the others are kept',
    (key) => {
      const reading = read([
        toolSpan('ls', { ...RUN, [key]: long }, { parent: 9 }),
        toolSpan('cat', RUN, { at: 2 }),
      ]);
      expect(reading.rejected).toEqual({ count: 1, message: expect.stringMatching(/longer than 512/) });
      expect(runsOf(reading)[0].steps.map(({ tool }) => tool)).toEqual(['cat']);
    },
  );

  test('keeps its step when only its attributes or arguments are past a limit', () => {
    const many = Object.fromEntries(Array.from({ length: 99 }, (_, n) => [`trapline.attribute.a${n}`, 'x']));
    const deep = '['.repeat(50_000) + ']'.repeat(50_000);
    const given = { ...RUN, 'trapline.task.id': long, 'gen_ai.tool.call.arguments': deep, ...many };
    const [run] = runsOf(read([toolSpan('ls', given)]));
    expect([run.steps.length, run.task_id]).toEqual([1, undefined]);
    expect(Object.keys(run.attributes)).toHaveLength(LIMITS.attributes_per_run);
  });
});

describe('damaged bodies are refused or read, and what is read can be prepared', () => {
  const steps = [{ tool: 'bash', args: { command: 'ls' }, output: 'a', exit_code: 1, cost_usd: 0.5 }];
  const spans = spansOfRun({ run_id: 'r1', agent: 'fixer', attributes: { team: 'web' }, steps }, T0);

  test.each([
    ['protobuf', 'traces'],
    ['protobuf', 'logs'],
    ['json', 'traces'],
  ])('%s as %s', (encoding, signal) => {
    const whole = writeOtlp(spans, encoding);
    const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const damaged = damage.map((changes) => {
      const body = Uint8Array.from(whole);
      for (const [at, byte] of changes) body[at] = byte;
      return body;
    });
    const property = fc.property(fc.oneof(damaged, fc.uint8Array()), (body) => {
      let reading = { events: [] };
      try {
        reading = readBytes(encoding, body, signal);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
      expect(prepare(reading.events)).toHaveLength(reading.events.length);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
