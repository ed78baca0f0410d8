// A user's program: it starts the service, reports a run to it, and replays another offline.
import { replay, runOf, startTrapline, type Verdict } from 'trapline';
import { createCollector } from 'trapline/collector';

const trapline = await startTrapline({ port: 0, data: 'store' });
const run = createCollector({ url: trapline.url, flush_ms: 60_000 }).startRun({ agent: 'consumer' });
const tools = run.wrap({ bash: ({ command }: { command: string }) => `ran ${command}` });
const output: string = tools.bash({ command: 'pytest' });
const delivered: boolean = await run.end({ outcome: 1 });
await trapline.close();

const step = { tool: 'bash', args: { command: 'pytest' }, output };
const [replayed] = await replay([runOf({ run_id: 'offline', steps: [step] })]);
const verdicts: Verdict[] = replayed?.verdicts ?? [];
console.log(JSON.stringify({ output, delivered, atoms: verdicts.map((verdict) => verdict.atom) }));

/** Never called. It compiles only if the types are real, and not `any`. */
export function misuse(): void {
  // @ts-expect-error A port is a number.
  startTrapline({ port: 'any' });
  // @ts-expect-error A wrapped tool keeps its parameters.
  tools.bash({ command: 1 });
}
