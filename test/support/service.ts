import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { startTrapline } from '../../src/server/start.ts';

export const CLI = resolve(import.meta.dirname, '../../dist/src/cli/main.js');

/** A folder that goes when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'trapline-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Calls to a service's API. They throw unless the reply is a success. */
export function clientOf(url, token = undefined) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const send = (method, path, body = undefined) =>
    fetch(url + path, { method, headers, body: JSON.stringify(body) });
  const call = async (method, path, body = undefined) => {
    const response = await send(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
  return {
    url,
    send,
    call,
    get: (path) => call('GET', path),
    post: (path, body = {}) => call('POST', path, body),
    run: (id) => call('GET', `/api/runs/${encodeURIComponent(id)}`),
    step: (id, step) => call('POST', `/api/runs/${encodeURIComponent(id)}/steps`, step),
    /** The sum of a metric's series, or of those whose labels include `labels`. */
    async metric(name, labels = '') {
      const lines = (await (await send('GET', '/metrics')).text()).split('\n');
      const series = lines.filter((line) => line.split(/[{ ]/)[0] === name && line.includes(labels));
      return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
  };
}

/** A service in this process, on a free port and a scratch store. It stops when the test ends. */
export async function startService(options = {}) {
  const data = options.data ?? scratch();
  const trapline = await startTrapline({ port: 0, log: pino({ level: 'error' }), ...options, data });
  onTestFinished(() => trapline.close());
  return { ...trapline, ...clientOf(trapline.url, options.tokens?.admin), data };
}

/** The built `trapline serve` as a process of its own. It is killed when the test ends. */
export async function spawnService(args, env = {}) {
  const child = spawn(process.execPath, [CLI, 'serve', '--json', '--port', '0', ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = (signal) => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) {
    const { url, grpc_port } = JSON.parse(line);
    return { ...clientOf(url, env.TRAPLINE_TOKEN), grpcPort: grpc_port, child, kill };
  }
  throw new Error('trapline serve ended before it listened');
}

/** Runs the built command to its end. */
export async function trapline(args, options = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    ...options,
    env: { ...process.env, ...options.env },
  });
  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { code, stdout, stderr };
}
