// Each peer gets a Python environment of its own, in the cache that the test servers use.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../../servers/install.ts';

const UV = { distribution: 'uv', version: '0.14.0', command: 'uv' };
/** Holds the peers' own dependencies still. */
const RESOLVED_AS_OF = '2027-01-01';

const folderOf = ({ distribution, version }) => join(CACHE, 'peers', `${distribution}-${version}`);
const requirementOf = ({ distribution, version }) => `${distribution}==${version}`;
const run = (command, ...args) => execFileSync(command, args, { stdio: 'inherit' });

export const commandOf = (peer) => join(folderOf(peer), 'bin', peer.command);

function installUv() {
  if (existsSync(commandOf(UV))) return;
  run('python3', '-m', 'venv', folderOf(UV));
  run(join(folderOf(UV), 'bin/pip'), 'install', '--quiet', requirementOf(UV));
}

/** Completes an environment that was left half made, and needs no network for a whole one. */
export function install(peer) {
  installUv();
  const folder = folderOf(peer);
  if (!existsSync(folder)) run('python3', '-m', 'venv', '--without-pip', folder);
  const flags = ['--quiet', `--python=${folder}`, `--exclude-newer=${RESOLVED_AS_OF}`];
  run(commandOf(UV), 'pip', 'install', ...flags, requirementOf(peer), ...(peer.pins ?? []));
}
