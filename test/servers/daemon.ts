import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const START_PATIENCE_MS = 180_000;

export interface Daemon {
  /** Holds its data and its log. */
  readonly folder: string;
  readonly pid: number;
  /** Stops it and keeps its data. By default it shuts down cleanly. */
  halt(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again, on the same ports and data. */
  start(): Promise<void>;
  restart(signal?: NodeJS.Signals): Promise<void>;
  /** Stops it and deletes its data. */
  stop(): Promise<void>;
}

export interface Lifetime {
  /** It outlives the terminal that started it, and Ctrl-C does not reach it. */
  readonly detached?: boolean;
}

interface Recipe extends Lifetime {
  readonly folder: string;
  readonly command: string;
  /** They must name the folder, which tells this process from a later one with the same id. */
  readonly args: readonly string[];
  readonly user?: Pick<SpawnOptions, 'uid' | 'gid'>;
  /** What the log says once it serves. */
  readonly ready: string;
  readonly cleanSignal: NodeJS.Signals;
  readonly quickSignal: NodeJS.Signals;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function isRunning({ pid, folder }: Pick<Daemon, 'pid' | 'folder'>): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(folder);
  } catch {
    return false;
  }
}

export async function end(daemon: Pick<Daemon, 'pid' | 'folder'>, signal: NodeJS.Signals): Promise<void> {
  if (isRunning(daemon)) process.kill(daemon.pid, signal);
  while (isRunning(daemon)) await sleep(50);
}

export async function startDaemon(recipe: Recipe): Promise<Daemon> {
  const { folder, detached } = recipe;
  const logPath = join(folder, 'log');
  const daemon = {
    folder,
    pid: 0,
    halt: (signal = recipe.cleanSignal) => end(daemon, signal),
    async start() {
      const log = openSync(logPath, 'w');
      const options: SpawnOptions = { cwd: folder, detached, stdio: ['ignore', log, log] };
      const child = spawn(recipe.command, recipe.args, { ...options, ...recipe.user });
      closeSync(log);
      child.unref();
      daemon.pid = child.pid!;
      const deadline = Date.now() + START_PATIENCE_MS;
      while (!readFileSync(logPath, 'utf8').includes(recipe.ready)) {
        if (child.exitCode !== null || Date.now() > deadline) {
          await daemon.halt(recipe.quickSignal);
          throw new Error(`${recipe.command} did not start:\n${readFileSync(logPath, 'utf8').slice(-3000)}`);
        }
        await sleep(100);
      }
    },
    async restart(signal?: NodeJS.Signals) {
      await daemon.halt(signal);
      await daemon.start();
    },
    async stop() {
      await daemon.halt(recipe.quickSignal);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await daemon.start();
  return daemon;
}
