import type { Database } from './schema.ts';

export interface StoredModel {
  readonly id: string;
  readonly created: number;
  /** `starter`, `pinned` or `learned`. */
  readonly origin: string;
}

export async function keepModel(db: Database, id: string, origin: string, bytes: Uint8Array): Promise<void> {
  if (await db.selectFrom('models').select('id').where('id', '=', id).executeTakeFirst()) return;
  await db
    .insertInto('models')
    .values({ id, origin, created: Date.now(), bytes: Buffer.from(bytes) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function readModelBytes(db: Database, id: string): Promise<Uint8Array | undefined> {
  const row = await db.selectFrom('models').select('bytes').where('id', '=', id).executeTakeFirst();
  return row && new Uint8Array(row.bytes);
}

/** Newest first. */
export function listModels(db: Database): Promise<StoredModel[]> {
  return db.selectFrom('models').select(['id', 'created', 'origin']).orderBy('created', 'desc').execute();
}
