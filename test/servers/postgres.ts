import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chownSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, freePort, type Lifetime, startDaemon } from './daemon.ts';
import { IS_ROOT, program } from './install.ts';

/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

export interface Postgres extends Daemon {
  readonly url: string;
}

/** A server of the caller's own, with one empty database. It is as durable as a real one. */
export async function startPostgres(lifetime: Lifetime = {}): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'trapline-postgres-'));
  const user = IS_ROOT ? NOBODY : {};
  if (IS_ROOT) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const data = join(folder, 'data');
  const password = randomUUID();
  writeFileSync(join(folder, 'password'), password);
  const account = ['--username=trapline', '--pwfile=password', '--auth=scram-sha-256'];
  const text = ['--encoding=UTF8', '--locale=C.UTF-8'];
  await promisify(execFile)(program('initdb'), [data, '--no-sync', ...account, ...text], {
    cwd: folder,
    ...user,
  });

  const port = await freePort();
  const settings = [
    'listen_addresses=127.0.0.1',
    `port=${port}`,
    'unix_socket_directories=',
    'max_connections=300',
  ];
  const daemon = await startDaemon({
    ...lifetime,
    folder,
    command: program('postgres'),
    args: ['-D', data, ...settings.flatMap((setting) => ['-c', setting])],
    user,
    ready: 'ready to accept connections',
    cleanSignal: 'SIGINT',
    quickSignal: 'SIGQUIT',
  });
  return Object.assign(daemon, { url: `postgres://trapline:${password}@127.0.0.1:${port}/postgres` });
}
