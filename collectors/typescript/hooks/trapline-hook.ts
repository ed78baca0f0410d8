// The command hook of Claude Code, Codex and Gemini CLI. It prints a note or nothing.
//   trapline-hook.js AGENT [--url URL] [--token-variable NAME] [--team TEAM]
import { parseArgs } from 'node:util';
import { within } from '../service.ts';
import { HOOK_MS, reportHook } from './report.ts';

/** On a machine so busy that starting up took the whole allowance, the call is still reported. */
const LEAST_MS = 50;

async function answer(deadline: number): Promise<object | undefined> {
  const text = { type: 'string' } as const;
  const options = { url: text, 'token-variable': text, team: text };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const payload = JSON.parse(Buffer.concat(await process.stdin.toArray()).toString());
  const connection = { ...values, token_variable: values['token-variable'] };
  const note = await reportHook(positionals[0] ?? '', connection, payload, deadline - performance.now());
  if (!note) return undefined;
  return { hookSpecificOutput: { hookEventName: payload.hook_event_name, additionalContext: note } };
}

/** An exit would wait for a name lookup that hangs. A signal does not, and the command ends in `|| true`. */
function leave(): void {
  const resolving = process.getActiveResourcesInfo().includes('GetAddrInfoReqWrap');
  if (resolving && process.platform !== 'win32') process.kill(process.pid, 'SIGINT');
  process.exit(0);
}

const remaining = Math.max(LEAST_MS, HOOK_MS - performance.now());
const reply = await within(remaining, answer(performance.now() + remaining));
process.stdout.on('error', () => {});
process.stdout.write(reply ? JSON.stringify(reply) : '', leave);
