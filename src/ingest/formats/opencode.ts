import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import { OPENCODE, openCodeCall } from '../dialects/opencode.ts';
import { total } from '../dialects/values.ts';
import {
  anything,
  count,
  detail,
  flag,
  group,
  has,
  joined,
  knownAttributes,
  list,
  text,
  time,
} from './fields.ts';
import type { Finding, Format } from './format.ts';
import { Session } from './session.ts';

const spending = z.object({
  id: text,
  cost: count,
  tokens: group({
    input: count,
    output: count,
    reasoning: count,
    cache: group({ read: count, write: count }),
  }),
});

const part = spending.extend({
  type: text,
  text,
  synthetic: flag,
  tool: text,
  callID: text,
  state: detail(z.looseObject({ status: text, input: anything, time: group({ start: time }) })),
});

const message = z.object({
  info: spending.extend({ role: text, modelID: text, time: group({ created: time }) }),
  parts: list(part),
});

/** What `opencode export` writes. */
const exported = z.object({
  info: z.object({ id: z.string().min(1), parentID: text, version: text, time: group({ created: time }) }),
  messages: list(message),
});

function readReply(session: Session, { info, parts }: z.output<typeof message>, lane?: string): void {
  const created = info.time?.created;
  session.describe({ model: info.modelID }, created);
  const requests = parts.filter((each) => each.type === 'step-finish');
  for (const { id = String(created), tokens, cost } of requests.length > 0 ? requests : [info]) {
    const tokens_in = total(tokens?.input, tokens?.cache?.read, tokens?.cache?.write);
    const tokens_out = total(tokens?.output, tokens?.reasoning);
    session.spend({ tokens_in, tokens_out, cost_usd: cost }, { id, time: created });
  }
  for (const { type, text: said, tool = 'unknown', callID, state } of parts) {
    if (type === 'text' || type === 'reasoning') session.think(said, lane);
    if (type !== 'tool') continue;
    const over = state?.status === 'completed' || state?.status === 'error';
    const call = openCodeCall(tool, state?.input, over ? state : undefined);
    session.call(call, { id: callID, time: state?.time?.start ?? created, lane });
  }
}

/** A subagent has a session of its own, which is a lane of its parent's. */
function readExport(value: unknown): Finding {
  const { info, messages } = checked(exported, value, 'not a valid OpenCode export');
  const session = new Session(info.parentID ?? info.id);
  const lane = info.parentID && info.id;
  const attributes = knownAttributes({ version: info.version });
  session.describe({ agent: OPENCODE, attributes }, info.time?.created);
  for (const each of messages) {
    const typed = joined(each.parts.map((one) => (one.synthetic ? undefined : one.text)));
    if (each.info.role === 'assistant') readReply(session, each, lane);
    else if (typed && lane === undefined) session.prompt(typed, each.info.time?.created, each.info.id);
  }
  return session.finish();
}

export const openCodeExport: Format = {
  name: OPENCODE,
  recognises: (value) => has(value, 'info', 'messages') && has(value.info, 'id', 'time'),
  open: () => ({ take: (value) => [readExport(value)] }),
};
