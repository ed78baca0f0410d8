import { Fenced } from '../domain/refusal.ts';
import type { Database } from './schema.ts';

export async function readOffset(db: Database, partition: string): Promise<number | null> {
  const row = await db
    .selectFrom('offsets')
    .select('next')
    .where('partition', '=', partition)
    .executeTakeFirst();
  return row?.next ?? null;
}

/** Compare-and-set. In a transaction it fences a worker that has lost the partition. */
export async function advanceOffset(
  db: Database,
  partition: string,
  from: number | null,
  to: number,
): Promise<void> {
  const write =
    from === null
      ? db
          .insertInto('offsets')
          .values({ partition, next: to })
          .onConflict((conflict) => conflict.doNothing())
          .returning('next')
      : db
          .updateTable('offsets')
          .set({ next: to })
          .where('partition', '=', partition)
          .where('next', '=', from)
          .returning('next');
  if ((await write.execute()).length === 0) throw new Fenced(`${partition} has moved on from offset ${from}`);
}
