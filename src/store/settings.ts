import type { Database } from './schema.ts';

export async function readSetting<T>(db: Database, name: string): Promise<T | undefined> {
  const row = await db.selectFrom('settings').select('value').where('name', '=', name).executeTakeFirst();
  return row && JSON.parse(row.value);
}

export async function writeSetting(db: Database, name: string, setting: unknown): Promise<void> {
  const value = JSON.stringify(setting);
  await db
    .insertInto('settings')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}

/** Stores `proposal` unless the setting has a value, and returns the value that stands. */
export async function settleSetting<T>(db: Database, name: string, proposal: T): Promise<T> {
  await db
    .insertInto('settings')
    .values({ name, value: JSON.stringify(proposal) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await readSetting<T>(db, name))!;
}

/** Stores `next` only if the setting is still as `expected`, and says whether it was. */
export async function replaceSetting<T>(
  db: Database,
  name: string,
  expected: T | undefined,
  next: T,
): Promise<boolean> {
  const value = JSON.stringify(next);
  const result = await db
    .insertInto('settings')
    .values({ name, value })
    .onConflict((conflict) =>
      conflict
        .column('name')
        .doUpdateSet({ value })
        .where('settings.value', '=', JSON.stringify(expected ?? null)),
    )
    .executeTakeFirst();
  return Number(result.numInsertedOrUpdatedRows) > 0;
}
