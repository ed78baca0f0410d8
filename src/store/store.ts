import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Dialect, Kysely, sql } from 'kysely';
import { migrate } from './migrations.ts';
import type { Database, Tables } from './schema.ts';

/** A PostgreSQL URL, or the folder that holds the SQLite file. */
export type StoreLocation = { readonly database: string } | { readonly data: string };

export const sqlitePath = (data: string): string => join(data, 'trapline.db');

async function dialectOf(location: StoreLocation): Promise<Dialect> {
  if ('database' in location) return (await import('./postgres.ts')).postgresDialect(location.database);
  mkdirSync(location.data, { recursive: true, mode: 0o700 });
  return (await import('./sqlite.ts')).sqliteDialect(sqlitePath(location.data));
}

/** Opens the store, creating or migrating it. Close it with `destroy`. */
export async function openStore(location: StoreLocation): Promise<Database> {
  const db = new Kysely<Tables>({ dialect: await dialectOf(location) });
  try {
    await migrate(db, 'database' in location ? 'bytea' : 'blob');
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return db;
}

/** Writes a SQLite store, as of one moment, to a new file. A service may go on using it meanwhile. */
export async function copyStore(db: Database, file: string): Promise<void> {
  await sql`vacuum into ${file}`.execute(db);
}
