import { readTime } from '../../domain/time.ts';
import type { OtlpRecord } from '../otlp/record.ts';
import type { Dialect, HookDialect, MappedCall, Role } from './dialect.ts';
import type { RunFindings } from './findings.ts';
import { agentInfo } from './run-info.ts';
import { errorOf, resultOf, withoutNote } from './tool-result.ts';
import {
  asAmount,
  asInteger,
  asList,
  asName,
  asObject,
  asString,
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

const LOG_MESSAGES = new Set<unknown>(['created', 'loop', 'stream']);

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

/** A log's body is a message and its details, which are nearly JSON. */
function logged(log: OtlpRecord): { message: unknown; detail(name: string): string | undefined } {
  const [message, details] = asList(log.body?.());
  const text = asString(details) ?? '';
  return { message, detail: (name) => new RegExp(`"${name}":"?([^",}]*)`).exec(text)?.[1] };
}

function readLog(log: OtlpRecord, session: string | undefined, run: RunFindings): void {
  const { message, detail } = logged(log);
  if (message === 'created' && detail('parentID')?.startsWith('ses')) {
    run.subagent(session, detail('parentID'));
  }
  if (message === 'loop' && detail('step') === '0') run.prompt(undefined, log.time);
  if (message === 'stream' && detail('small') === 'false') run.claim({ model: detail('modelID') }, log.time);
}

function sessionOf(record: OtlpRecord): string | undefined {
  if (record.source === 'span') {
    return asName(firstOf(record.attributes, ['session.id', 'ai.telemetry.metadata.sessionId']));
  }
  const { message, detail } = logged(record);
  return LOG_MESSAGES.has(message) ? asName(detail(message === 'created' ? 'id' : 'session.id')) : undefined;
}

export const openCode: Dialect = {
  switches: { args: CONTENT_SWITCH, output: CONTENT_SWITCH },
  splitsSessions: true,
  roleOf(record) {
    const { source, name, origin } = record;
    const served = origin.service === OPENCODE && (origin.scope === OPENCODE || ROLES.has(name));
    if (!served && !origin.resource.has('opencode.client')) return undefined;
    if (source === 'log') return sessionOf(record) ? 'context' : 'noise';
    return ROLES.get(name) ?? 'noise';
  },
  runOf: sessionOf,
  read({ record, role, run_id }, run) {
    if (role === 'tool') readTool(record, run);
    else if (role === 'model') readRequest(record, run);
    else readLog(record, run_id, run);
    run.subagent(run_id, asName(record.attributes.get('ai.request.headers.x-parent-session-id')));
    run.presume(agentInfo(OPENCODE, record.origin.resource.get('service.version')), record.time);
  },
};

/** A part of a message. Only here is a tool that threw reported. */
function readPart(
  part: JsonObject,
  time: number | undefined,
  lane: string | undefined,
  run: RunFindings,
): void {
  const state = asObject(part.state);
  if (part.type === 'tool' && (state?.status === 'completed' || state?.status === 'error')) {
    const call = openCodeCall(asName(part.tool) ?? '', state.input, state);
    run.call({
      source: 'hook',
      id: asName(part.callID),
      time: readTime(valueAt(state.time, 'start')),
      lane,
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

function readMessage({ id, time, model }: JsonObject, run: RunFindings): void {
  run.prompt(asName(id), readTime(valueAt(time, 'created')));
  run.claim({ model: asName(valueAt(model, 'modelID')) });
}

function sessionOfHook({ input, event }: JsonObject): string | undefined {
  const { sessionID, part, info } = asObject(valueAt(event, 'properties')) ?? {};
  return asName(
    valueAt(input, 'sessionID') ?? sessionID ?? valueAt(part, 'sessionID') ?? valueAt(info, 'id'),
  );
}

/**
 * The plugin posts the arguments of OpenCode's own hooks as `input` and `output`, or as `event`. For a
 * subagent's session it may add `root_session_id`.
 */
export const openCodeHooks: HookDialect = {
  agent: OPENCODE,
  splitsSessions: true,
  runOf: (payload) => asName(payload.root_session_id) ?? sessionOfHook(payload),
  read(payload, run) {
    const { input, output, event } = payload;
    const { part, time, info } = asObject(valueAt(event, 'properties')) ?? {};
    const session = sessionOfHook(payload);
    const root = asName(payload.root_session_id) ?? session;
    const lane = session === root ? undefined : session;
    run.subagent(lane, root);
    switch (valueAt(event, 'type') ?? payload.hook_event_name) {
      case 'tool.execute.after': {
        const { tool, args, callID } = asObject(input) ?? {};
        run.call({
          source: 'hook',
          id: asName(callID),
          lane,
          ...openCodeCall(asName(tool) ?? '', args, output),
        });
        break;
      }
      case 'message.part.updated':
        readPart(asObject(part) ?? {}, readTime(time), lane, run);
        break;
      case 'session.created':
        run.subagent(session, asName(valueAt(info, 'parentID')));
        break;
      case 'chat.message':
        if (lane === undefined) readMessage(asObject(valueAt(output, 'message')) ?? {}, run);
        break;
      case 'session.idle':
        if (lane === undefined) run.end();
    }
  },
  delivers: (payload) => payload.hook_event_name === 'tool.execute.after',
};
