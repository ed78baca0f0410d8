// What one hook costs an agent, beside starting Node and doing nothing. Build first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { median } from '../../src/stats/quantile.ts';

const ROUNDS = 21;
const HOOK = 'dist/collectors/typescript/hooks/trapline-hook.js';
const PAYLOAD = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 's', tool_name: 'Bash' });

const server = createServer((request, response) => {
  if (request.url.startsWith('/answers')) response.end('{}');
  if (request.url.startsWith('/hangs-up')) request.destroy();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const hook = (path) => [HOOK, 'codex', `--url=http://127.0.0.1:${server.address().port}/${path}`];

const cases = [
  { name: 'Node alone', args: ['-e', ''], ms: [] },
  ...['answers', 'hangs-up', 'hangs'].map((path) => ({
    name: `the service ${path}`,
    args: hook(path),
    ms: [],
  })),
];
for (let round = 0; round < ROUNDS; round++) {
  for (const { args, ms } of cases) {
    const start = performance.now();
    const child = spawn(process.execPath, args, { env: {} });
    child.stdin.on('error', () => {}).end(PAYLOAD);
    await once(child, 'exit');
    ms.push(Math.round(performance.now() - start));
  }
}
server.close().closeAllConnections();
console.table(cases.map(({ name, ms }) => ({ name, median_ms: median(ms), worst_ms: Math.max(...ms) })));
