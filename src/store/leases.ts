import type { Database } from './schema.ts';

/** Takes or renews the sole right to a job for `duration` milliseconds. False if another holds it. */
export async function holdLease(
  db: Database,
  name: string,
  holder: string,
  duration: number,
): Promise<boolean> {
  const now = Date.now();
  const expires = now + duration;
  const result = await db
    .insertInto('leases')
    .values({ name, holder, expires })
    .onConflict((conflict) =>
      conflict
        .column('name')
        .doUpdateSet({ holder, expires })
        .where((eb) => eb('leases.holder', '=', holder).or('leases.expires', '<', now)),
    )
    .executeTakeFirst();
  return Number(result.numInsertedOrUpdatedRows) > 0;
}

export async function releaseLease(db: Database, name: string, holder: string): Promise<void> {
  await db.deleteFrom('leases').where('name', '=', name).where('holder', '=', holder).execute();
}

export async function isLeased(db: Database, name: string): Promise<boolean> {
  const held = db.selectFrom('leases').select('name').where('name', '=', name);
  return (await held.where('expires', '>=', Date.now()).executeTakeFirst()) !== undefined;
}
