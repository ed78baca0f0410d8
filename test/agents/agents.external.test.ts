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

async function sessionOf(agent) {
  const home = scratch();
  const path = [join(cache, 'node_modules/.bin'), join(cache, 'python/bin'), '/usr/bin', '/bin'].join(':');
  const offline = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const bare = ['env', '-i', `HOME=${home}`, `PATH=${path}`];
  const session = ['node', join(import.meta.dirname, 'session.ts'), agent, JSON.stringify(COMMANDS)];
  const { stdout } = await run('unshare', [...offline, ...bare, ...session], { maxBuffer: 2 ** 26 });
  return JSON.parse(stdout);
}

test.for(Object.keys(RECIPES))('%s is watched, and hears a note', { timeout: 300_000 }, async (agent) => {
  const { session, check, runs, notes } = await sessionOf(agent);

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
