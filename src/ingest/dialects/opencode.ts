import { readTime } from '../../domain/time.ts';
import type { OtlpRecord } from '../otlp/record.ts';
import type { Dialect, HookDialect, MappedCall, Role } from './dialect.ts';
import type { RunFindings } from './findings.ts';
import { agentInfo } from './run-info.ts';
import { errorOf, resultOf, withoutNote } from './tool-result.ts';
import {
  asAmount,
  asInteger,
  asName,
  asObject,
  decoded,
  firstOf,
  type JsonObject,
  total,
  valueAt,
} from './values.ts';

export const OPENCODE = 'opencode';

const ROLES = new Map<string, Role>([
  ['Tool.execute', 'tool'],
  ['ai.toolCall', 'tool'],
  ['ai.streamText.doStream', 'model'],
  ['ai.generateText.doGenerate', 'model'],
]);

const CONTENT_SWITCH = 'Set experimental.openTelemetry to true, or add the plugin.';

/**
 * One call, from any of OpenCode's reports. `result` is the tool's `{output, metadata}`, or `{error}`
 * if it threw. A command's bad exit is no error there, and shows only in the metadata.
 */
export function openCodeCall(tool: string, args: unknown, result: unknown): MappedCall {
  const { error, metadata } = asObject(result) ?? {};
  const { output, failed } = resultOf(error ?? result);
  const exit_code = asInteger(valueAt(metadata, 'exit'));
  // A command that was killed has no code.
  const badExit = valueAt(metadata, 'exit') === null || Boolean(exit_code);
  return {
    tool,
    args: args ?? undefined,
    output: output && withoutNote(output),
    exit_code,
    failed: result === undefined ? undefined : (failed ?? (error !== undefined || badExit)),
  };
}

function readTool(span: OtlpRecord, run: RunFindings): void {
  const { attributes } = span;
  const tool = asName(firstOf(attributes, ['ai.toolCall.name', 'tool.name'])) ?? '';
  const result =
    span.error === undefined ? decoded(attributes.get('ai.toolCall.result')) : { error: errorOf(span) ?? '' };
  run.call({
    source: 'span',
    id: asName(firstOf(attributes, ['ai.toolCall.id', 'tool.call_id'])),
    time: span.time,
    ...openCodeCall(tool, decoded(attributes.get('ai.toolCall.args')), result),
  });
}

function readRequest({ attributes, span_id, time }: OtlpRecord, run: RunFindings): void {
  run.usage({
    id: span_id ?? `request-${time}`,
    reporter: 'span',
    time,
    tokens_in: asAmount(attributes.get('gen_ai.usage.input_tokens')),
    tokens_out: asAmount(attributes.get('gen_ai.usage.output_tokens')),
  });
  // A request without tools, such as for a title, may go to a smaller model.
  const model = asName(attributes.get('ai.model.id'));
  if (attributes.has('ai.prompt.tools')) run.claim({ model }, time);
  else run.presume({ model }, time);
}

export const openCode: Dialect = {
  switches: { args: CONTENT_SWITCH, output: CONTENT_SWITCH },
  roleOf({ name, origin }) {
    const served = origin.service === OPENCODE && (origin.scope === OPENCODE || ROLES.has(name));
    return served || origin.resource.has('opencode.client') ? (ROLES.get(name) ?? 'noise') : undefined;
  },
  runOf: ({ attributes }) => asName(firstOf(attributes, ['session.id', 'ai.telemetry.metadata.sessionId'])),
  read({ record, role }, run) {
    if (role === 'tool') readTool(record, run);
    else readRequest(record, run);
    run.presume(agentInfo(OPENCODE, record.origin.resource.get('service.version')), record.time);
  },
};

/** A part of a message. Only here is a tool that threw reported. */
function readPart(part: JsonObject, time: number | undefined, run: RunFindings): void {
  const state = asObject(part.state);
  if (part.type === 'tool' && (state?.status === 'completed' || state?.status === 'error')) {
    const call = openCodeCall(asName(part.tool) ?? '', state.input, state);
    run.call({
      source: 'hook',
      id: asName(part.callID),
      time: readTime(valueAt(state.time, 'start')),
      ...call,
    });
  }
  if (part.type === 'step-finish') {
    const { input, output, reasoning, cache } = asObject(part.tokens) ?? {};
    run.usage({
      id: asName(part.id) ?? `step-${time}`,
      reporter: 'hook',
      time,
      tokens_in: total(input, valueAt(cache, 'read'), valueAt(cache, 'write')),
      tokens_out: total(output, reasoning),
      cost_usd: asAmount(part.cost),
    });
  }
}

function readEvent(event: unknown, run: RunFindings): void {
  const { part, time } = asObject(valueAt(event, 'properties')) ?? {};
  const type = valueAt(event, 'type');
  if (type === 'message.part.updated') readPart(asObject(part) ?? {}, readTime(time), run);
  if (type === 'session.idle') run.end();
}

/** The plugin posts the arguments of OpenCode's own hooks as `input` and `output`, or as `event`. */
export const openCodeHooks: HookDialect = {
  agent: OPENCODE,
  runOf({ input, event }) {
    const properties = valueAt(event, 'properties');
    const named = [input, properties, valueAt(properties, 'part')].map((owner) =>
      valueAt(owner, 'sessionID'),
    );
    return named.map(asName).find(Boolean);
  },
  read(payload, run) {
    const input = asObject(payload.input) ?? {};
    switch (payload.hook_event_name) {
      case 'tool.execute.after': {
        const id = asName(input.callID);
        run.call({
          source: 'hook',
          id,
          ...openCodeCall(asName(input.tool) ?? '', input.args, payload.output),
        });
        break;
      }
      case 'chat.message':
        run.prompt(asName(input.messageID ?? valueAt(payload.output, 'message', 'id')));
        run.claim({ model: asName(valueAt(input.model, 'modelID')) });
        break;
      case 'event':
        readEvent(payload.event, run);
    }
  },
  delivers: (payload) => payload.hook_event_name === 'tool.execute.after',
};
