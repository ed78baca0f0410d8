import { onTestFinished } from 'vitest';
import { openInProcessStream } from '../../src/stream/in-process.ts';
import { streamSuite } from './stream-suite.ts';

streamSuite(() => {
  const stream = openInProcessStream();
  onTestFinished(() => stream.close());
  return stream;
});
