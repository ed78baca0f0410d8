import { type OnProblem, type Problem, problemOf, skippedFile } from '../files/problem.ts';
import { type Item, readItems } from '../files/values.ts';
import type { FoundFile } from '../files/walk.ts';
import { has } from './fields.ts';
import type { Finding, Format, Reader } from './format.ts';
import { FORMATS } from './formats.ts';

/** A file that shows no known format within this many values has none. */
const PATIENCE = 1000;
const JSON_NAME = /\.(?:jsonl?|ndjson|traj|root)(?:\.gz)?$/i;

export interface Found {
  readonly finding: Finding;
  readonly format: string;
  readonly path: string;
  readonly line?: number;
}

function recognise({ value, fault }: Item): Format | undefined {
  const formats = FORMATS.filter((format) => (format.plain ?? false) === (fault !== undefined));
  const fits = (candidate: unknown) => formats.find((format) => format.recognises(candidate));
  return fits(value) ?? (Array.isArray(value) ? value.slice(0, PATIENCE).map(fits).find(Boolean) : undefined);
}

function whyUnread({ path, named }: FoundFile, items: readonly Item[]): Problem {
  const [first] = items;
  if (first === undefined) return skippedFile(path, 'the file is empty');
  const broken = items.every((item) => item.fault !== undefined);
  const meant = JSON_NAME.test(path) || (named && first.value === undefined);
  if (broken && meant) return { path, line: first.line, message: first.fault! };
  const hasRunIds = path.includes('.jsonl') && has(first.value, 'run_id');
  if (!named && !hasRunIds) return skippedFile(path, 'not a run file or a known log');
  const hint = 'a run file has one JSON object a line, with run_id and steps';
  return { path, message: `not a run file or a known log (${hint})` };
}

/** One file whose format is known. */
class OpenFile {
  readonly #path: string;
  readonly #format: Format;
  readonly #reader: Reader;
  readonly #onProblem: OnProblem;
  #line?: number;

  constructor(path: string, format: Format, onProblem: OnProblem) {
    this.#path = path;
    this.#format = format;
    this.#reader = format.open(path, (message) => onProblem({ path, line: this.#line, message }));
    this.#onProblem = onProblem;
  }

  *take({ line, value, fault, unfinished }: Item): Generator<Found> {
    if (fault !== undefined && !this.#format.plain) {
      const harmless = unfinished && this.#reader.finish !== undefined;
      const message = harmless ? 'the last line is unfinished: import the log again later' : fault;
      return this.#onProblem({ path: this.#path, line, message, harmless });
    }
    this.#line = line;
    const listed = Array.isArray(value) && !this.#format.recognises(value);
    const parts = listed ? value : (this.#format.split?.(value) ?? [value]);
    for (const [index, part] of parts.entries()) {
      yield* this.#attempt(
        () => this.#reader.take(part),
        line,
        parts.length > 1 ? `entry ${index + 1}: ` : '',
      );
    }
  }

  finish(): Found[] {
    return this.#attempt(() => this.#reader.finish?.() ?? []);
  }

  #attempt(read: () => Finding[], line?: number, place = ''): Found[] {
    try {
      return read().map((finding) => ({ finding, format: this.#format.name, path: this.#path, line }));
    } catch (error) {
      const problem = problemOf(error, this.#path, line);
      this.#onProblem({ ...problem, message: place + problem.message });
      return [];
    }
  }
}

/** What a file holds, whichever its format. The first value that shows a format decides for all. */
export async function* readFile(found: FoundFile, onProblem: OnProblem): AsyncGenerator<Found> {
  const items: Item[] = [];
  let file: OpenFile | undefined;
  let damage: Problem | undefined;
  for await (const item of readItems(found.path, (error) => (damage = problemOf(error, found.path)))) {
    items.push(item);
    const format = file ? undefined : recognise(item);
    if (format) file = new OpenFile(found.path, format, onProblem);
    if (file) for (const each of items.splice(0)) yield* file.take(each);
    else if (items.length >= PATIENCE) break;
  }
  if (file) yield* file.finish();
  if (damage || !file) onProblem(damage ?? whyUnread(found, items));
}
