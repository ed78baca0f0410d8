import { workerData } from 'node:worker_threads';
import { loadReport, type ReportName } from '../analysis/catalogue.ts';
import type { Config } from '../config/config.ts';
import type { RunFilter } from '../domain/filter.ts';
import { openStore, type StoreLocation } from '../store/store.ts';
import { ModelShelf } from './model-shelf.ts';
import { signedRuns } from './report-runs.ts';
import { answerJobs } from './thread.ts';

export interface ReportJob {
  readonly name: ReportName;
  /** Not yet checked: the report's own schema does that. */
  readonly options: Record<string, unknown>;
  readonly filter: RunFilter;
  /** Only this many of the newest runs. */
  readonly latest?: number;
  readonly format: 'json' | 'svg';
}

const { location, config } = workerData as { location: StoreLocation; config: Config };
const db = await openStore(location);
const shelf = new ModelShelf(db);

answerJobs(async (job: ReportJob): Promise<string> => {
  const report = await loadReport(job.name);
  const options = report.options.parse(job.options);
  const runs = await signedRuns(db, job.filter, report.detail(options), job.latest);
  const result = await report.run(runs, options, { config, model: () => shelf.current(), progress() {} });
  return job.format === 'svg' ? report.svg!(result) : JSON.stringify(result);
});
