import AsyncLibsql from 'libsql/promise';

const DELAY_MS = 50;

export interface Checkpointer {
  /** Call after a commit. */
  request(): void;
  close(): void;
}

/**
 * Copies the write-ahead log into the database on a thread of the driver's. SQLite's own checkpoint runs
 * inside a commit, where it would stall every request; this leaves it next to nothing to do.
 */
export function createCheckpointer(path: string): Checkpointer {
  let db: InstanceType<typeof AsyncLibsql> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  async function checkpoint(): Promise<void> {
    db ??= new AsyncLibsql(path, {});
    // The log keeps all that fails to be copied, and a lasting fault shows in the commits themselves.
    await db.exec('pragma wal_checkpoint(passive)').catch(() => {});
    timer = undefined;
  }

  return {
    request() {
      if (!closed) timer ??= setTimeout(checkpoint, DELAY_MS).unref();
    },
    close() {
      closed = true;
      clearTimeout(timer);
      db?.close();
    },
  };
}
