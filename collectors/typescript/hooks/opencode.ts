import { type Connection, reportHook } from './report.ts';

interface InSession {
  readonly sessionID?: string;
}

interface BusEvent {
  readonly type: string;
  readonly properties?: InSession & {
    readonly info?: { readonly id?: string; readonly parentID?: string };
    readonly part?: InSession & { readonly type?: string; readonly state?: { readonly status?: string } };
  };
}

/** An MCP tool's result has `content` in place of `output`. */
interface ToolOutput {
  output?: string;
  readonly content?: unknown[];
}

export interface OpenCodeHooks {
  'chat.message'(input: InSession, output: { message?: { id?: string } }): Promise<void>;
  'tool.execute.after'(input: InSession, output?: ToolOutput): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
}

/** The bus also carries every streamed word. */
function matters({ type, properties }: BusEvent): boolean {
  if (type !== 'message.part.updated') return type === 'session.created' || type === 'session.idle';
  const { type: kind, state } = properties?.part ?? {};
  return kind === 'step-finish' || (kind === 'tool' && ['completed', 'error'].includes(state?.status ?? ''));
}

function addNote(result: ToolOutput, note: string): void {
  if (typeof result.output === 'string') result.output += `\n\n${note}`;
  else if (Array.isArray(result.content)) result.content.push({ type: 'text', text: `\n${note}` });
}

/** An OpenCode plugin that reports calls, and appends Trapline's note to a tool's result. */
export function createPlugin(
  connection: Connection,
): (project: { directory?: string }) => Promise<OpenCodeHooks> {
  return async ({ directory: cwd }) => {
    /** For each subagent's session, the session that a person started. */
    const roots = new Map<string | undefined, string>();
    const report = (hook_event_name: string, session: string | undefined, fields: object) =>
      reportHook('opencode', connection, {
        hook_event_name,
        cwd,
        root_session_id: roots.get(session),
        ...fields,
      });

    return {
      async 'chat.message'(input, { message }) {
        await report('chat.message', input.sessionID, { input, output: { message: { id: message?.id } } });
      },
      async 'tool.execute.after'(input, output) {
        const note = await report('tool.execute.after', input.sessionID, { input, output });
        if (note && output) addNote(output, note);
      },
      async event({ event }) {
        if (!matters(event)) return;
        const { sessionID, info, part } = event.properties ?? {};
        if (info?.parentID) roots.set(info.id, roots.get(info.parentID) ?? info.parentID);
        await report('event', sessionID ?? part?.sessionID ?? info?.id, { event });
      },
    };
  };
}
