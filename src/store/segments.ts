import type { Entry } from '../domain/event.ts';
import type { Verdict } from '../domain/verdict.ts';
import { selectByChunks } from './chunks.ts';
import type { Database } from './schema.ts';
import { splitTexts } from './texts.ts';

/** Each run's entries, in the order that they were stored. */
export async function readEntries(
  db: Database,
  ids: readonly string[],
  withText: boolean,
): Promise<Map<string, Entry[]>> {
  const rows = await selectByChunks(ids, (chunk) =>
    db
      .selectFrom('segments')
      .select(['run_id', 'entries'])
      .$if(withText, (query) => query.select('texts'))
      .where('run_id', 'in', chunk)
      .orderBy('run_id')
      .orderBy('n'),
  );
  const runs = new Map(ids.map((id) => [id, [] as Entry[]]));
  for (const row of rows) {
    const entries = runs.get(row.run_id)!;
    const texts = row.texts === undefined ? [] : splitTexts(row.texts);
    for (const [i, entry] of (JSON.parse(row.entries) as Entry[]).entries()) {
      if (entry.kind === 'call' && texts[i]) entry.text = texts[i];
      entries.push(entry);
    }
  }
  return runs;
}

export async function readVerdicts(db: Database, run_id: string): Promise<Verdict[]> {
  const rows = await db
    .selectFrom('segments')
    .select(['first_index', 'verdicts'])
    .where('run_id', '=', run_id)
    .orderBy('n')
    .execute();
  const verdicts: Verdict[] = [];
  for (const row of rows) {
    verdicts.length = row.first_index;
    for (const verdict of JSON.parse(row.verdicts)) verdicts.push(verdict);
  }
  return verdicts;
}
