import type { Remark } from '../domain/reading.ts';
import { addRemarks, latestRemarks, type StoredRemark } from '../store/remarks.ts';
import type { Database } from '../store/schema.ts';

const MOST_SENDERS = 200;
const SENDER_LENGTH = 100;
const MESSAGE_LENGTH = 1000;

/** Counts what became of telemetry, and writes the counts now and then rather than with each request. */
export class RemarkTally {
  readonly #db: Database;
  readonly #redact: (text: string) => string;
  readonly #senders = new Set<string>();
  #unwritten = new Map<string, StoredRemark>();

  constructor(db: Database, redact: (text: string) => string) {
    this.#db = db;
    this.#redact = redact;
  }

  add(remarks: readonly Remark[]): void {
    for (const { sender: given, code, message, count } of remarks) {
      const name = this.#clean(given, SENDER_LENGTH);
      if (this.#senders.size < MOST_SENDERS) this.#senders.add(name);
      const sender = this.#senders.has(name) ? name : 'other senders';
      const key = `${code} ${sender}`;
      const total = count + (this.#unwritten.get(key)?.count ?? 0);
      this.#unwritten.set(key, { sender, code, message, count: total, latest: Date.now() });
    }
  }

  async flush(): Promise<void> {
    const remarks = [...this.#unwritten.values()];
    this.#unwritten = new Map();
    const cleaned = remarks.map((remark) => ({
      ...remark,
      message: this.#clean(remark.message, MESSAGE_LENGTH),
    }));
    await addRemarks(this.#db, cleaned);
  }

  async list(): Promise<StoredRemark[]> {
    await this.flush();
    return latestRemarks(this.#db, MOST_SENDERS);
  }

  #clean(text: string, length: number): string {
    return this.#redact(text)
      .slice(0, length)
      .replace(/[\p{Cc}\p{Cs}]/gu, ' ');
  }
}
