// Steps stored a second by Trapline, its peers and the bare server, on the same real spans in one run.
// Usage: npm run bench:peers [seconds] [rounds]. It needs the corpus, Linux and Python 3.11 or newer.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { install } from './peers/install.ts';
import { PEERS } from './peers/peers.ts';

for (const peer of PEERS) install(peer);

// The race runs in a network namespace that holds only loopback, so no peer can call home.
const isolated = ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const race = [process.execPath, '--import=tsx', join(import.meta.dirname, 'peers/race.ts')];
const { status, error } = spawnSync('unshare', [...isolated, ...race, ...process.argv.slice(2)], {
  stdio: 'inherit',
});
if (error) throw error;
process.exitCode = status ?? 1;
