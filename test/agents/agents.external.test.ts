import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { scratch } from '../support/service.ts';
import { RECIPES } from './recipes.ts';

const run = promisify(execFile);
const EDITS = [1, 2, 3, 4, 5].map((n) => `echo note${n} >> notes.txt`);
const COMMANDS = ['cat missing.txt', ...EDITS, 'cat notes.txt', 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT'];

let cache;
beforeAll(async () => {
  cache = (await run('sh', [join(import.meta.dirname, 'install.sh')])).stdout.trim();
}, 900_000);

const ISOLATE = `set -e
ip link set lo up
mkdir "$1/upper" "$1/work"
mount -t overlay scratch -o "lowerdir=/etc,upperdir=$1/upper,workdir=$1/work" /etc
shift
exec env -i "$@"`;

/** Runs a command offline, with only these variables, and with an /etc that it may write to. */
function isolated(variables, command) {
  const namespaces = ['--map-root-user', '--net', '--mount', 'sh', '-c', ISOLATE, 'sh', scratch()];
  const path = [join(cache, 'node_modules/.bin'), join(cache, 'python/bin'), '/usr/bin', '/bin'].join(':');
  return run('unshare', [...namespaces, `PATH=${path}`, ...variables, ...command], { maxBuffer: 2 ** 26 });
}

async function sessionOf(agent, scope) {
  const command = ['node', join(import.meta.dirname, 'session.ts'), agent, JSON.stringify(COMMANDS), scope];
  return JSON.parse((await isolated([`HOME=${scratch()}`], command)).stdout);
}

const SESSIONS = [
  ...Object.keys(RECIPES).map((agent) => [agent, 'user']),
  ...['claude-code', 'codex', 'gemini-cli'].map((agent) => [agent, 'managed']),
];

test.for(SESSIONS)('%s (%s) is watched, and hears a note', { timeout: 300_000 }, async ([agent, scope]) => {
  const { session, check, runs, notes } = await sessionOf(agent, scope);

  expect(session.code, session.stderr + session.stdout).toBe(0);
  expect(runs).toHaveLength(1);
  const [{ verdicts, alerts, attributes, ...summary }] = runs;
  const atoms = ['read_file', ...EDITS.map(() => 'edit'), 'read_file', 'submit'];
  expect(verdicts.map(({ atom }) => atom)).toEqual(atoms);
  expect(verdicts.map(({ failed }) => failed)).toEqual(atoms.map((_, index) => index === 0));
  expect(alerts.filter(({ rule }) => rule === 'edit_streak')).toHaveLength(1);
  expect(summary).toMatchObject({ agent, status: 'ended', tokens_in: 100 * notes.length });
  expect(attributes).toMatchObject({ repository: 'acme/shop', branch: 'main', team: 'platform' });
  expect(attributes.commit).toMatch(/^[0-9a-f]{40}$/);
  // The request after the fifth edit is the first to hold the note, and none holds it twice.
  expect(notes.slice(0, 8)).toEqual([0, 0, 0, 0, 0, 0, 1, 1]);
  if (check) expect(check).toMatchObject({ configured: true, arriving: true });
});

test('a hook does not wait for a name server that hangs', async () => {
  const hook = join(import.meta.dirname, '../../dist/collectors/typescript/hooks/trapline-hook.js');
  // Were it to wait for the resolver's 30 s, the timeout would end it with an error.
  const script = `
    fs.writeFileSync('/etc/resolv.conf', 'nameserver 127.0.0.1\\noptions timeout:30\\n');
    const server = dgram.createSocket('udp4').on('message', () => console.log('asked'));
    const command = 'echo {} | node "${hook}" codex --url=http://trapline.example || true';
    server.bind(53, '127.0.0.1', () => child_process.exec(command, { timeout: 20_000 }, (error, out, err) => {
      console.log(JSON.stringify([error, out, err]));
      server.close();
    }));`;

  const { stdout } = await isolated(['TRAPLINE_HOOK_MS=2000'], ['node', '-e', script]);

  expect(stdout).toMatch(/^(asked\n)+\[null,"",""\]\n$/);
});
