import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import { Refusal } from '../../domain/refusal.ts';
import { CODEX, codexCall, codexTool } from '../dialects/codex.ts';
import { anything, content, count, group, has, joined, knownAttributes, text, time } from './fields.ts';
import type { Finding, Format, Reader } from './format.ts';
import { Session } from './session.ts';

const NOT_VALID = 'not a valid line of a Codex log';

const tokens = group({ input_tokens: count, output_tokens: count, total_tokens: count });

const metadata = z.object({
  id: z.string().min(1),
  session_id: text,
  cli_version: text,
  git: group({ repository_url: text, branch: text, commit_hash: text }),
  source: group({
    subagent: group({
      thread_spawn: group({ parent_thread_id: text }),
    }),
  }),
});

const item = z.object({
  type: text,
  role: text,
  content,
  summary: content,
  model: text,
  turn_id: text,
  id: text,
  call_id: text,
  name: text,
  namespace: text,
  arguments: anything,
  input: anything,
  action: anything,
  output: anything,
  info: group({ last_token_usage: tokens, total_token_usage: tokens }),
});

type Item = z.output<typeof item>;

/** The first releases wrote each item bare, without this wrapper or a time. */
const wrapper = z.object({ type: text, timestamp: time, payload: anything });

/** A fork's log opens with its parent's history, all written within this time. */
const COPYING_MS = 1000;

/** What Codex writes in the user's name. */
const NOT_A_PROMPT = /^(?:<[a-z_]+>|# AGENTS\.md|Warning: )/;

/** One thread's log. A subagent's thread is a lane of its parent's session. */
class Thread {
  readonly #id: string;
  readonly #started: number;
  readonly #session: Session;
  readonly #lane?: string;
  #inherited = false;
  #total?: number;
  /** When the reply whose tokens are yet to be logged made its first call. */
  #asked?: number;

  constructor({ id, session_id, cli_version, git, source }: z.output<typeof metadata>, started = 0) {
    const spawn = source?.subagent?.thread_spawn;
    const parent = session_id === id ? undefined : session_id;
    this.#id = id;
    this.#started = started;
    this.#session = new Session(spawn ? (parent ?? spawn.parent_thread_id ?? id) : id);
    this.#lane = spawn && id;
    const places = { repository: git?.repository_url, branch: git?.branch, commit: git?.commit_hash };
    const attributes = knownAttributes({ version: cli_version, ...places });
    this.#session.describe({ agent: CODEX, attributes }, started);
  }

  take(kind: string | undefined, entry: Item, time = this.#started): void {
    // Turn ids rise with time, so the thread's own turns have greater ids than it has.
    const own = (entry.turn_id ?? '') > this.#id || time > this.#started + COPYING_MS;
    if (kind === 'session_meta') this.#inherited = entry.id !== this.#id;
    else if (own) this.#inherited = false;

    const { type = '' } = entry;
    if (kind === 'turn_context') this.#session.describe({ model: entry.model }, time);
    else if (type === 'token_count') this.#readTokens(entry, time);
    else if (kind !== 'event_msg') this.#readItem(type, entry, time);
  }

  #readItem(type: string, entry: Item, time: number): void {
    const lane = this.#inherited ? undefined : this.#lane;
    if (type.endsWith('_call')) {
      const tool = codexTool(entry.name ?? type, entry.namespace);
      const call = codexCall(tool, entry.arguments ?? entry.input ?? entry.action, undefined);
      this.#session.call(call, { id: entry.call_id ?? entry.id, time, lane });
      this.#asked ??= time;
    } else if (type.endsWith('_output')) {
      this.#session.answer(entry.call_id, ({ tool, args }) => codexCall(tool, args, entry.output));
    } else if (type === 'reasoning' || entry.role === 'assistant') {
      this.#session.think(joined([entry.summary, entry.content]), lane);
    } else if (entry.role === 'user' && this.#lane === undefined) {
      if (entry.content && !NOT_A_PROMPT.test(entry.content)) this.#session.prompt(entry.content, time);
    }
  }

  /** The count is logged after its reply's calls, and again whenever the rate limits change. */
  #readTokens({ info }: Item, time: number): void {
    const total = info?.total_token_usage?.total_tokens;
    if (total === undefined || total === this.#total) return;
    this.#total = total;
    const { input_tokens: tokens_in, output_tokens: tokens_out } = info?.last_token_usage ?? {};
    const request = { id: `${this.#id}-${time}-${total}`, time: this.#asked ?? time };
    if (!this.#inherited) this.#session.spend({ tokens_in, tokens_out }, request);
    this.#asked = undefined;
  }

  finish(): Finding[] {
    return [this.#session.finish()];
  }
}

function openLog(): Reader {
  let thread: Thread | undefined;
  return {
    take(value) {
      const { type, timestamp, payload = value } = checked(wrapper, value, NOT_VALID);
      if (thread) thread.take(type, checked(item, payload, NOT_VALID), timestamp);
      else if (isMetadata(value)) thread = new Thread(checked(metadata, payload, NOT_VALID), timestamp);
      else throw new Refusal('invalid', 'this line comes before the one that names the session');
      return [];
    },
    finish: () => thread?.finish() ?? [],
  };
}

function isMetadata(value: unknown): boolean {
  if (has(value, 'type', 'payload')) return value.type === 'session_meta';
  return has(value, 'id', 'timestamp', 'instructions');
}

export const codexLog: Format = { name: CODEX, recognises: isMetadata, open: openLog };
