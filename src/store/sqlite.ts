import { type Dialect, SqliteDialect, type SqliteStatement } from 'kysely';
import Libsql from 'libsql';
import { LRUCache } from 'lru-cache';
import { messageOf, Refusal } from '../domain/refusal.ts';
import { createCheckpointer } from './sqlite-checkpointer.ts';

const DAMAGED = 'is damaged: restore it from a backup';

/** Faults of the file rather than of a query, by SQLite's primary result code. */
const OUTAGES: Record<number, string> = {
  5: 'is locked by another program',
  6: 'is locked by another program',
  8: 'cannot be written: check its permissions',
  10: 'cannot be read or written: check the disk and its free space',
  11: DAMAGED,
  13: 'has no room to grow: free some disk space',
  14: 'cannot be opened: check its folder and permissions',
  26: DAMAGED,
};

/** The driver is synchronous, so waiting for a lock stalls the process. Senders retry instead. */
const LOCK_WAIT_MS = 250;

const WRITE = /^(insert|update|delete|create) /;
const CONTROL = /^(begin|commit|rollback)$/;

const PRAGMAS = [
  `busy_timeout = ${LOCK_WAIT_MS}`,
  'page_size = 8192',
  'journal_mode = wal',
  'synchronous = full',
  'cache_size = -16000',
  'wal_autocheckpoint = 4000',
  'secure_delete = on',
];

export function sqliteDialect(path: string): Dialect {
  const guarded = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      const outage = OUTAGES[((cause as { rawCode?: number }).rawCode ?? 0) & 0xff];
      if (!outage) throw cause;
      throw new Refusal('unavailable', `the database ${path} ${outage} (${messageOf(cause)})`, { cause });
    }
  };

  const db = new Libsql(path);
  for (const pragma of PRAGMAS) guarded(() => db.exec(`pragma ${pragma}`));

  const prepared = new LRUCache<string, SqliteStatement>({
    maxSize: 200_000,
    sizeCalculation: (_, sql) => sql.length,
  });
  const checkpointer = createCheckpointer(path);
  const control = (sql: string): void => {
    // A full disk rolls the transaction back by itself, and a second rollback would hide the cause.
    if (sql === 'rollback' && !db.inTransaction) return;
    guarded(() => db.exec(sql === 'begin' ? 'begin immediate' : sql));
    if (sql === 'commit') checkpointer.request();
  };

  // libsql never resets a prepared statement that met a lock, and it then blocks every later commit.
  // So a write takes its lock through `begin immediate` first.
  const locked = <T>(write: () => T): T => {
    if (db.inTransaction) return guarded(write);
    control('begin');
    try {
      const result = guarded(write);
      control('commit');
      return result;
    } finally {
      control('rollback');
    }
  };

  const prepare = (sql: string): SqliteStatement => {
    const statement = guarded(() => db.prepare(sql));
    const attempt = WRITE.test(sql) ? locked : guarded;
    return {
      reader: statement.reader,
      all: (values) => attempt(() => statement.all(values)),
      iterate: (values) => statement.iterate(values),
      run(values) {
        if (!CONTROL.test(sql)) return attempt(() => statement.run(values));
        control(sql);
        return { changes: 0, lastInsertRowid: 0 };
      },
    };
  };

  return new SqliteDialect({
    database: {
      prepare(sql) {
        const statement = prepared.get(sql) ?? prepare(sql);
        prepared.set(sql, statement);
        return statement;
      },
      close() {
        checkpointer.close();
        prepared.clear();
        control('pragma wal_checkpoint(passive)');
        db.close();
      },
    },
  });
}
