import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import { GEMINI_CLI, geminiCall } from '../dialects/gemini-cli.ts';
import { asList, total, valueAt } from '../dialects/values.ts';
import { anything, content, count, detail, group, has, joined, list, text, time } from './fields.ts';
import type { Finding, Format, Reader } from './format.ts';
import { Session } from './session.ts';

const NOT_VALID = 'not a valid part of a Gemini CLI log';
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

const message = z.object({
  id: z.string(),
  type: text,
  timestamp: time,
  content,
  model: text,
  thoughts: detail(z.array(z.object({ subject: text, description: text }))),
  tokens: group({ input: count, output: count, thoughts: count }),
  toolCalls: list(z.object({ id: text, name: text, args: anything, result: anything, status: text })),
});

type Message = z.output<typeof message>;

const heading = z.object({ sessionId: z.string().min(1), kind: text, startTime: time });

function responseOf(result: unknown): unknown {
  const response = valueAt(asList(result)[0], 'functionResponse', 'response');
  return valueAt(response, 'output') ?? valueAt(response, 'error') ?? response ?? result;
}

/** The statuses of a call that is over, and whether it went well. */
const SUCCESS = new Map([
  ['success', true],
  ['error', false],
  ['cancelled', false],
]);

function readReply(session: Session, reply: Message, lane?: string): void {
  const { id, timestamp, tokens } = reply;
  const usage = { tokens_in: tokens?.input, tokens_out: total(tokens?.output, tokens?.thoughts) };
  session.spend(usage, { id, time: timestamp });
  session.describe({ model: reply.model }, timestamp);
  const thoughts = (reply.thoughts ?? []).map((thought) => thought.description ?? thought.subject);
  session.think(joined([...thoughts, reply.content]), lane);
  for (const { id: callId, name = 'unknown', args, result, status = '' } of reply.toolCalls) {
    const call = geminiCall(name, args, responseOf(result), SUCCESS.get(status));
    session.call(call, { id: callId, time: timestamp, lane });
  }
}

/** A subagent's log lies in a folder named for its parent's session. */
function readSession(head: z.output<typeof heading>, messages: Iterable<Message>, path: string): Finding {
  const folder = basename(dirname(resolve(path)));
  const lane = head.kind === 'subagent' && UUID.test(folder) ? head.sessionId : undefined;
  const session = new Session(lane === undefined ? head.sessionId : folder);
  session.describe({ agent: GEMINI_CLI }, head.startTime);
  for (const each of messages) {
    const said = each.type === 'user' && lane === undefined ? each.content : undefined;
    if (each.type === 'gemini') readReply(session, each, lane);
    else if (said && !said.startsWith('<session_context>')) session.prompt(said, each.timestamp);
  }
  return session.finish();
}

/** A log is one document, or lines that write each message again as it grows. Rewound calls did run. */
function openLog(path: string): Reader {
  let head: z.output<typeof heading> | undefined;
  const messages = new Map<string, Message>();
  return {
    take(value) {
      if (has(value, 'sessionId')) head ??= checked(heading, value, NOT_VALID);
      const listed = valueAt(value, 'messages') ?? valueAt(value, '$set', 'messages');
      for (const each of checked(list(message), has(value, 'id') ? [value] : listed, NOT_VALID)) {
        const earlier = messages.get(each.id)?.toolCalls ?? [];
        if (each.toolCalls.length >= earlier.length) messages.set(each.id, each);
      }
      return [];
    },
    finish: () => (head ? [readSession(head, messages.values(), path)] : []),
  };
}

export const geminiCliLog: Format = {
  name: GEMINI_CLI,
  recognises: (value) => has(value, 'sessionId', 'projectHash') || has(value, 'sessionId', 'startTime'),
  open: openLog,
};
