import { Deserializer, Serializer } from 'node:v8';
import Libsql from 'libsql';

interface SpillFile {
  readonly db: Libsql.Database;
  readonly put: Libsql.Statement;
  readonly take: Libsql.Statement;
}

// `v8.serialize` would bring typed arrays back as views, each keeping all the bytes alive.
function serialize(value: unknown): Buffer {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

function deserialize<Value>(bytes: Buffer): Value {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

function openFile(): SpillFile {
  const db = new Libsql(':memory:');
  // A temporary table lives in a file that nothing else can open, and that goes with the process.
  db.exec(`pragma temp_store = file; pragma page_size = 16384;
    pragma temp.journal_mode = off; pragma temp.cache_size = -4000;
    create temp table spilled (key text primary key, value blob not null)`);
  return {
    db,
    put: db.prepare('insert or replace into spilled values (?, ?)'),
    take: db.prepare('delete from spilled where key = ? returning value'),
  };
}

/** Values put aside on disk. They can be made again from the store, so any fault merely empties it. */
export class Spill<Value> {
  #file: SpillFile | undefined;

  put(key: string, value: Value): void {
    try {
      this.#file ??= openFile();
      this.#file.put.run([key, serialize(value)]);
    } catch {
      this.clear();
    }
  }

  take(key: string): Value | undefined {
    try {
      const [row] = (this.#file?.take.all([key]) ?? []) as { value: ArrayBuffer }[];
      return row && deserialize<Value>(Buffer.from(row.value));
    } catch {
      this.clear();
      return undefined;
    }
  }

  clear(): void {
    this.#file?.db.close();
    this.#file = undefined;
  }
}
