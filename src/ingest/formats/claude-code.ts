import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import { CLAUDE_CODE, claudeCodeCall } from '../dialects/claude-code.ts';
import { chatUsage } from './chat.ts';
import { anything, contentText, count, flag, has, knownAttributes, list, text, time } from './fields.ts';
import type { Format, Reader } from './format.ts';
import { Session } from './session.ts';

const block = z.object({
  type: text,
  text,
  thinking: text,
  id: text,
  name: text,
  input: anything,
  tool_use_id: text,
  content: anything,
  is_error: flag,
});

const asBlocks = (content: unknown): unknown =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const entry = z.object({
  type: z.enum(['user', 'assistant']),
  sessionId: z.string().min(1),
  uuid: text,
  timestamp: time,
  version: text,
  gitBranch: text.transform((branch) => (branch === 'HEAD' ? undefined : branch)),
  isSidechain: flag,
  agentId: text,
  isMeta: flag,
  isCompactSummary: flag,
  promptId: text,
  requestId: text,
  costUSD: count,
  message: z.object({
    id: text,
    model: text,
    usage: chatUsage,
    content: z.preprocess(asBlocks, list(block)),
  }),
});

type Entry = z.output<typeof entry>;

/** What Claude Code writes in the user's name. */
const NOT_A_PROMPT = /^(?:<local-command-|<bash-|<task-notification>|\[Request interrupted)/;

function readReply(session: Session, line: Entry, lane?: string): void {
  const { message, timestamp, requestId } = line;
  // Each block of a reply is a line, and each line repeats the reply's usage.
  const id = requestId ?? message.id ?? String(timestamp);
  session.spend({ ...message.usage, cost_usd: line.costUSD }, { id, time: timestamp, shared: !!requestId });
  if (lane === undefined && message.model !== '<synthetic>') session.describe({ model: message.model });
  for (const part of message.content) {
    if (part.type !== 'tool_use') session.think(part.thinking ?? part.text, lane);
    else if (!session.hasCall(part.id)) {
      const call = claudeCodeCall(part.name ?? 'unknown', part.input, undefined);
      session.call(call, { id: part.id, time: timestamp, lane });
    }
  }
}

function readUserLine(session: Session, line: Entry, lane?: string): void {
  const results = line.message.content.filter((part) => part.type === 'tool_result');
  for (const { tool_use_id, content, is_error = false } of results) {
    session.answer(tool_use_id, ({ tool, args }) =>
      claudeCodeCall(tool, args, contentText(content), is_error),
    );
  }
  const said = contentText(line.message.content);
  const generated = results.length > 0 || lane !== undefined || line.isMeta || line.isCompactSummary;
  if (said === undefined || generated || NOT_A_PROMPT.test(said)) return;
  session.prompt(said, line.timestamp, line.promptId ?? line.uuid);
}

/** A resumed session's log starts with lines of the earlier one, so each line names its own. */
function openLog(): Reader {
  const sessions = new Map<string, Session>();
  return {
    take(value) {
      if (!has(value, 'type') || (value.type !== 'user' && value.type !== 'assistant')) return [];
      const line = checked(entry, value, 'not a valid line of a Claude Code log');
      const session = sessions.get(line.sessionId) ?? new Session(line.sessionId);
      sessions.set(line.sessionId, session);
      const attributes = knownAttributes({ version: line.version, branch: line.gitBranch });
      session.describe({ agent: CLAUDE_CODE, attributes }, line.timestamp);
      const lane = line.isSidechain ? (line.agentId ?? 'subagent') : undefined;
      (line.type === 'assistant' ? readReply : readUserLine)(session, line, lane);
      return [];
    },
    finish: () => [...sessions.values()].map((session) => session.finish()),
  };
}

export const claudeCodeLog: Format = {
  name: CLAUDE_CODE,
  recognises: (value) => has(value, 'sessionId', 'type', 'message') && has(value.message, 'role'),
  open: openLog,
};
