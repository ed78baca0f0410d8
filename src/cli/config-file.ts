import { readFile } from 'node:fs/promises';
import { type Config, parseConfig } from '../config/config.ts';
import { messageOf, Refusal } from '../domain/refusal.ts';
import { compileJudging } from '../engine/engine.ts';
import { textOf } from '../ingest/text.ts';

/** The YAML configuration at `path`, or the defaults. */
export async function readConfig(path: string | undefined): Promise<Config> {
  if (path === undefined) return parseConfig();
  const { parse } = await import('yaml');
  let document: unknown;
  try {
    document = parse(textOf(await readFile(path), 'it'), { merge: true });
  } catch (cause) {
    throw new Refusal('invalid', `cannot read the configuration ${path}: ${messageOf(cause)}`, { cause });
  }
  const config = parseConfig(document, path);
  compileJudging(config);
  return config;
}
