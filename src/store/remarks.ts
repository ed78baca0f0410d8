import type { Remark } from '../domain/reading.ts';
import { chunks } from './chunks.ts';
import type { Database } from './schema.ts';

export interface StoredRemark extends Remark {
  readonly latest: number;
}

/** Adds to the tallies. Each sender and code may be given once. */
export async function addRemarks(db: Database, remarks: readonly StoredRemark[]): Promise<void> {
  for (const chunk of chunks(remarks)) {
    await db
      .insertInto('remarks')
      .values(chunk)
      .onConflict((conflict) =>
        conflict.columns(['sender', 'code']).doUpdateSet((eb) => ({
          message: eb.ref('excluded.message'),
          latest: eb.ref('excluded.latest'),
          count: eb('remarks.count', '+', eb.ref('excluded.count')),
        })),
      )
      .execute();
  }
}

export function latestRemarks(db: Database, limit: number): Promise<StoredRemark[]> {
  return db.selectFrom('remarks').selectAll().orderBy('latest', 'desc').limit(limit).execute();
}
