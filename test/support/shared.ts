import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A path in the folder of real recordings that lies beside the clone. */
export const shared = (...parts) => resolve(import.meta.dirname, '../../../shared', ...parts);

export const corpusFiles = (group) =>
  readdirSync(shared('corpus', group))
    .sort()
    .map((name) => join(shared('corpus', group), name));
