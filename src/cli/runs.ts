import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { z } from 'zod';
import type { Detail } from '../analysis/report.ts';
import type { Config } from '../config/config.ts';
import { matchesFilter, type RunFilter, runFilterSchema } from '../domain/filter.ts';
import { Refusal } from '../domain/refusal.ts';
import type { Run, SignedRun } from '../domain/run.ts';
import { endingOf } from '../engine/ending.ts';
import { describeProblem, type Problem } from '../ingest/formats/format.ts';
import type { ShelvedModel } from '../service/model-shelf.ts';
import { signRun } from '../signature/signer.ts';
import type { Database } from '../store/schema.ts';
import { readConfig } from './config-file.ts';
import { addSchemaFlags, addStoreFlags, locationOf, readSchemaFlags, type StoreFlags } from './flags.ts';
import { tell } from './output.ts';

/** The runs that a command was given: those in its files and folders, or else those in the store. */
export interface RunSource {
  readonly config: Config;
  readonly filter: RunFilter;
  /** One at a time, with their text. */
  runs(): AsyncIterable<Run>;
  signed(detail: Detail): Promise<SignedRun[]>;
  /** The model in the file; else, when reading the store, its current one; else the starter. */
  model(file: string | undefined): Promise<ShelvedModel>;
}

/** Adds the `[runs...]` argument, with the flags that choose the store and filter runs. */
export function addRunSource(command: Command, filter: z.ZodObject = runFilterSchema): Command {
  command.argument('[runs...]', 'Files and folders of runs. With none, the store');
  return addSchemaFlags(addStoreFlags(command), filter);
}

/** Whatever else can be read is used, but the command then ends as failed. */
export function reportProblem(problem: Problem): void {
  tell(describeProblem(problem));
  if (!problem.harmless) process.exitCode = 1;
}

/** Opens a store that exists, for as long as `use` takes. */
export async function usingStore<T>(flags: StoreFlags, use: (db: Database) => Promise<T>): Promise<T> {
  const { openStore, sqlitePath } = await import('../store/store.ts');
  if (!flags.database && !existsSync(sqlitePath(flags.data))) {
    throw new Refusal('not_found', `there is no store in ${flags.data}: name files of runs, or give --data`);
  }
  const db = await openStore(locationOf(flags));
  try {
    return await use(db);
  } finally {
    await db.destroy();
  }
}

async function modelInFile(file: string | undefined): Promise<ShelvedModel> {
  const { readModelFile, starterModelPath } = await import('../learn/model-file.ts');
  return readModelFile(file ?? starterModelPath());
}

function filesSource(paths: readonly string[], config: Config, filter: RunFilter): RunSource {
  const ends = (run: SignedRun): boolean => !filter.ending || endingOf(run.steps) === filter.ending;
  async function load(): Promise<Run[]> {
    const { loadRuns } = await import('../ingest/load.ts');
    return (await loadRuns(paths, config, reportProblem)).filter((run) => matchesFilter(run, filter));
  }
  return {
    config,
    filter,
    async *runs() {
      yield* (await load()).filter((run) => !filter.ending || ends(signRun(run)));
    },
    signed: async () => (await load()).map(signRun).filter(ends),
    model: modelInFile,
  };
}

function storeSource(db: Database, config: Config, filter: RunFilter): RunSource {
  return {
    config,
    filter,
    async *runs() {
      yield* (await import('../store/stored-runs.ts')).storedRuns(db, { filter, text: true });
    },
    signed: async (detail) => (await import('../service/report-runs.ts')).signedRuns(db, filter, detail),
    async model(file) {
      const { ModelShelf } = await import('../service/model-shelf.ts');
      return file === undefined ? new ModelShelf(db).current() : modelInFile(file);
    },
  };
}

export async function usingRuns<T>(
  paths: readonly string[],
  flags: StoreFlags,
  use: (source: RunSource) => Promise<T>,
): Promise<T> {
  const config = await readConfig(flags.config);
  const filter = readSchemaFlags(runFilterSchema, flags);
  if (paths.length > 0) return use(filesSource(paths, config, filter));
  return usingStore(flags, (db) => use(storeSource(db, config, filter)));
}
