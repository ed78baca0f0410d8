import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { Event, RawEvent } from '../domain/event.ts';
import { messageOf, Refusal } from '../domain/refusal.ts';
import type { Run } from '../domain/run.ts';
import type { RunRecord } from '../domain/run-file.ts';
import { assembleRuns } from '../engine/assemble.ts';
import { describeProblem, type OnProblem } from './formats/format.ts';
import { readLines } from './formats/lines.ts';
import { eventsOfRun, runFile } from './formats/run-file.ts';
import { createPreparer } from './prepare.ts';
import { textOf } from './text.ts';

const refuse: OnProblem = (problem) => {
  if (!problem.harmless) throw new Refusal('invalid', describeProblem(problem));
};

async function* walk(path: string): AsyncGenerator<string> {
  if (!(await stat(path)).isDirectory()) return yield path;
  for (const name of (await readdir(path)).sort()) if (!name.endsWith('.md')) yield* walk(join(path, name));
}

/** The runs in files and folders as run-file records, unredacted. */
export async function* readRecords(paths: readonly string[], onProblem = refuse): AsyncGenerator<RunRecord> {
  for (const root of paths) {
    for await (const path of walk(root)) {
      const reader = runFile.open(path);
      let line = 0;
      for await (const lines of readLines(path)) {
        for (const bytes of lines) {
          line++;
          try {
            const text = textOf(bytes, 'the line');
            if (text.trim() !== '') yield* reader.take(JSON.parse(text)) as RunRecord[];
          } catch (error) {
            onProblem({ path, line, message: messageOf(error) });
          }
        }
      }
    }
  }
}

/** The events in files and folders, about a run at a time. */
export async function* readEvents(paths: readonly string[], onProblem = refuse): AsyncGenerator<RawEvent[]> {
  for await (const record of readRecords(paths, onProblem)) yield eventsOfRun(record);
}

/** The runs in files and folders, redacted. Without `onProblem`, the first problem is thrown. */
export async function loadRuns(paths: readonly string[], config: Config, onProblem = refuse): Promise<Run[]> {
  const prepare = createPreparer(config);
  const batches: Event[][] = [];
  for await (const raw of readEvents(paths, onProblem)) batches.push(prepare(raw));
  return assembleRuns(batches.flat());
}
