import { workerData } from 'node:worker_threads';
import type { OtlpRequest } from './gateway.ts';
import { readingOtlp, wrap } from './otlp-reader.ts';
import { answerJobs } from './thread.ts';

const read = readingOtlp(workerData);

answerJobs((request: OtlpRequest) => wrap(read(request)));
