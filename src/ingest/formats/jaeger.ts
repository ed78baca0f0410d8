import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import { asList, valueAt } from '../dialects/values.ts';
import { anything, has, list, text } from './fields.ts';
import type { Format } from './format.ts';
import { openRequests } from './otlp.ts';

const tags = list(z.object({ key: z.string(), value: anything }));
type Tags = z.output<typeof tags>;

const span = z.object({
  traceID: z.string(),
  spanID: z.string(),
  processID: text,
  operationName: text,
  startTime: z.number(),
  references: list(z.object({ refType: text, spanID: text })),
  tags,
  logs: list(z.object({ timestamp: z.number(), fields: tags })),
});

const trace = z.object({
  spans: list(span),
  processes: z.record(z.string(), z.object({ serviceName: text, tags })).nullish(),
});

const nanoseconds = (microseconds: number): string => `${Math.round(microseconds)}000`;
const tagIn = (all: Tags, name: string): unknown => all.find(({ key }) => key === name)?.value;

function attributesOf(all: Tags): object[] {
  return all.map(({ key, value }) => {
    if (typeof value === 'number') return { key, value: { doubleValue: value } };
    return { key, value: typeof value === 'boolean' ? { boolValue: value } : { stringValue: value } };
  });
}

function otlpSpan(from: z.output<typeof span>): object {
  const failed = tagIn(from.tags, 'error') === true || tagIn(from.tags, 'otel.status_code') === 'ERROR';
  return {
    traceId: from.traceID.padStart(32, '0'),
    spanId: from.spanID,
    parentSpanId: from.references.find(({ refType }) => refType === 'CHILD_OF')?.spanID,
    name: from.operationName,
    startTimeUnixNano: nanoseconds(from.startTime),
    attributes: attributesOf(from.tags),
    events: from.logs.map(({ timestamp, fields }) => ({
      name: tagIn(fields, 'event'),
      timeUnixNano: nanoseconds(timestamp),
      attributes: attributesOf(fields),
    })),
    status: failed ? { code: 'STATUS_CODE_ERROR', message: tagIn(from.tags, 'otel.status_description') } : {},
  };
}

/** One of Jaeger's traces as the OTLP request that it came from. */
function otlpRequest(value: unknown): object {
  const { spans, processes } = checked(trace, value, 'not a valid Jaeger trace');
  const resourceSpans = spans.map((each) => {
    const { serviceName, tags: more = [] } = processes?.[each.processID ?? ''] ?? {};
    const name = tagIn(each.tags, 'otel.scope.name') ?? tagIn(each.tags, 'otel.library.name');
    return {
      resource: { attributes: attributesOf([{ key: 'service.name', value: serviceName }, ...more]) },
      scopeSpans: [{ scope: { name }, spans: [otlpSpan(each)] }],
    };
  });
  return { resourceSpans };
}

const tracesIn = (value: unknown): unknown[] => asList(valueAt(value, 'data') ?? [value]);

export const jaeger: Format = {
  name: 'jaeger',
  recognises: (value) => has(tracesIn(value)[0], 'traceID', 'spans'),
  split: tracesIn,
  open(_path, onFault) {
    const requests = openRequests(onFault);
    return { take: (value) => requests.take(otlpRequest(value)), finish: requests.finish };
  },
};
