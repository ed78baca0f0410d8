import { constants, getPriority, setPriority } from 'node:os';
import { workerData } from 'node:worker_threads';
import type { Config } from '../../config/config.ts';
import { openStore, type StoreLocation } from '../../store/store.ts';
import { answerJobs } from '../thread.ts';
import { type Attempt, attempt, type Order } from './attempt.ts';

/** Enough to give way to ingest, and not so much that a busy machine never lets it finish. */
const NICER = 10;

const { location, config } = workerData as { location: StoreLocation; config: Config };

// Only Linux gives each thread a priority of its own. Elsewhere this would slow the whole service.
if (process.platform === 'linux') {
  setPriority(Math.min(constants.priority.PRIORITY_LOW, getPriority() + NICER));
}

answerJobs(async (order: Order): Promise<Attempt> => {
  const db = await openStore(location);
  try {
    return await attempt(db, config, order);
  } finally {
    await db.destroy();
  }
});
