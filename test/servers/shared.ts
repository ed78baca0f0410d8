import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { isRunning } from './daemon.ts';
import { CACHE } from './install.ts';
import type { Broker } from './kafka.ts';
import type { Postgres } from './postgres.ts';

/** The servers that `npm run servers` left running, for all tests that need not restart them. */
export interface Shared {
  kafka?: Pick<Broker, 'pid' | 'folder' | 'brokers'>;
  postgres?: Pick<Postgres, 'pid' | 'folder' | 'url'>;
}

export const SHARED_PATH = join(CACHE, 'servers.json');

export function readShared(): Shared {
  return existsSync(SHARED_PATH) ? JSON.parse(readFileSync(SHARED_PATH, 'utf8')) : {};
}

function running<Name extends keyof Shared>(name: Name): NonNullable<Shared[Name]> {
  const server = readShared()[name];
  if (server && isRunning(server)) return server;
  throw new Error(`The ${name} test server is not running. Run "npm run servers" first.`);
}

/** A name that no other test uses, for a database or as a prefix of topics. */
export function freshName(): string {
  return `test_${randomBytes(6).toString('hex')}`;
}

export function brokers(): string[] {
  return running('kafka').brokers;
}

/** The URL of a new, empty database. */
export async function freshDatabase(): Promise<string> {
  const url = new URL(running('postgres').url);
  const name = freshName();
  const client = new pg.Client(url.href);
  await client.connect();
  await client.query(`create database ${name}`).finally(() => client.end());
  url.pathname = name;
  return url.href;
}
