import type { Database } from './schema.ts';

export interface StoredModel {
  readonly id: string;
  readonly created: number;
  /** `starter`, `pinned` or `learned`. */
  readonly origin: string;
  /** How many runs it learned from. */
  readonly runs: number;
  /** Its risk and landscapes are the starter's. */
  readonly starter_risk: boolean;
}

/** Runs that have ended or have an outcome, and those of them that have one. */
export interface Finished {
  readonly runs: number;
  readonly labelled: number;
}

export async function keepModel(
  db: Database,
  model: Omit<StoredModel, 'created'>,
  bytes: Uint8Array,
): Promise<void> {
  if (await db.selectFrom('models').select('id').where('id', '=', model.id).executeTakeFirst()) return;
  await db
    .insertInto('models')
    .values({
      ...model,
      starter_risk: Number(model.starter_risk),
      created: Date.now(),
      bytes: Buffer.from(bytes),
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function readModelBytes(db: Database, id: string): Promise<Uint8Array | undefined> {
  const row = await db.selectFrom('models').select('bytes').where('id', '=', id).executeTakeFirst();
  return row && new Uint8Array(row.bytes);
}

/** Newest first. */
export async function listModels(db: Database): Promise<StoredModel[]> {
  const columns = db.selectFrom('models').select(['id', 'created', 'origin', 'runs', 'starter_risk']);
  const rows = await columns.orderBy('created', 'desc').execute();
  return rows.map((row) => ({ ...row, starter_risk: row.starter_risk === 1 }));
}

/** The models that stored runs began with. It reads every run. */
export async function modelsInUse(db: Database): Promise<string[]> {
  return (await db.selectFrom('runs').select('model_id').distinct().execute()).map((row) => row.model_id);
}

/** Deletes the relearned models past the newest `keep`, other than those that are `needed`. */
export async function pruneModels(db: Database, keep: number, needed: readonly string[]): Promise<void> {
  const old = (await listModels(db)).filter(({ origin }) => origin === 'learned').slice(keep);
  for (const { id } of old) {
    if (!needed.includes(id)) await db.deleteFrom('models').where('id', '=', id).execute();
  }
}

/** With `since`, only the runs that have had a step since then. It reads every run. */
export async function countFinishedRuns(db: Database, since = 0): Promise<Finished> {
  const { runs, labelled } = await db
    .selectFrom('runs')
    .select(({ fn }) => [fn.countAll().as('runs'), fn.count('outcome').as('labelled')])
    .where((eb) => eb('live', '=', 0).or('outcome', 'is not', null))
    .where('step_count', '>', 0)
    .where('updated', '>=', since)
    .executeTakeFirstOrThrow();
  return { runs: Number(runs), labelled: Number(labelled) };
}
