// What a user has: one version of Node with its npm, and a fresh clone.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { clientOf } from '../support/client.ts';

export const CHECKOUT = resolve(import.meta.dirname, '../..');
export const OLDEST = { node: '20.19.0', npm: '10.8.2' };
export const NEWEST_LTS = { node: '26.15.1', npm: '11.19.1' };

/** npm puts the checkout's own programs on the path, which would hide any that an install lacks. */
const SYSTEM_PATH = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
const QUIET_NPM = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };

function shellWith(path) {
  const base = { ...process.env, ...QUIET_NPM, NODE_ENV: undefined, PATH: path.join(delimiter) };
  return {
    /** Runs a command to its end, and throws unless it succeeds. */
    async run(cwd, [command, ...args], env = {}) {
      const running = promisify(execFile)(command, args, { cwd, env: { ...base, ...env } });
      const { stdout } = await running.catch((error) => {
        throw new Error(error.message + error.stdout);
      });
      return stdout.trim();
    },
    /** Starts a command that serves Trapline. It is interrupted, as by Ctrl-C, when the test ends. */
    async serve(cwd, [command, ...args], env = {}) {
      const options = { cwd, env: { ...base, ...env }, detached: true, stdio: ['ignore', 'pipe', 'pipe'] };
      const child = spawn(command, [...args, '--json', '--port=0'], options);
      const errors = child.stderr.toArray();
      const closed = once(child, 'close');
      onTestFinished(() => child.exitCode === null && process.kill(-child.pid, 'SIGINT') && closed);
      for await (const line of createInterface(child.stdout)) {
        if (line.startsWith('{')) return clientOf(JSON.parse(line).url);
      }
      throw new Error(`${command} ended before it listened:\n${(await errors).join('')}`);
    },
  };
}

/** Installs these versions into `folder`, and gives a shell in which they are `node` and `npm`. */
export async function toolchain(folder, { node, npm }) {
  const packages = [`node@${node}`, `npm@${npm}`];
  await shellWith(SYSTEM_PATH).run('/', ['npm', 'install', '--prefix', folder, ...packages]);
  return shellWith([join(folder, 'node_modules/.bin'), ...SYSTEM_PATH]);
}

/** A repository of its own that holds the checkout as it is now, uncommitted changes too. */
export function freshClone(folder) {
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const files = git(CHECKOUT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((file) => file && existsSync(join(CHECKOUT, file)))) {
    cpSync(join(CHECKOUT, file), join(folder, file));
  }
  const identity = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, ...identity.flatMap((setting) => ['-c', setting]), 'commit', '--quiet', '--message=Copy');
  return folder;
}
