import { workerData } from 'node:worker_threads';
import { openStore, type StoreLocation } from '../store/store.ts';
import { type Lookup, lookUp } from './lookups.ts';
import { answerJobs } from './thread.ts';

const db = await openStore(workerData as StoreLocation);

answerJobs<Lookup, unknown>((lookup) => lookUp(db, lookup));
