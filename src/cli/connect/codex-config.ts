import { parse, TomlError } from 'smol-toml';
import { Refusal } from '../../domain/refusal.ts';
import { type Edit, keptTelemetry, type SettingsFile } from './change.ts';

/** Each line of ours says so itself, since Codex and its user add tables between them. */
const ADDED = ' # added by trapline connect';
const DISABLED = '# disabled by trapline connect: ';
const NO_EXPORTER = /^\s*(?:otel\.)?exporter\s*=\s*["']none["']/;

/** Codex cuts a call's output at 2 KB, which loses the summary of a long test run. */
const OUTPUT_BYTES = 65_536;

interface Otel {
  readonly exporter?: unknown;
  readonly tool_result?: unknown;
}

/** Undefined if the text is no valid TOML. */
function otelIn(text: string): Otel | undefined {
  try {
    return Object(parse(text, { integersAsBigInt: 'asNeeded' }).otel);
  } catch {
    return undefined;
  }
}

function check(text: string, path: string): void {
  try {
    parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's message quotes the file, which may hold a secret.
    const reason = `line ${error.line} is not valid TOML. Mend it and try again; nothing was changed`;
    throw new Refusal('invalid', `${path}: ${reason}`);
  }
}

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
const isOurs = (line: string): boolean => line.trimEnd().endsWith(ADDED);
const isSetting = (line: string): boolean => !/^\s*(?:#|$)/.test(line);
const shown = (line: string): string => line.replace(ADDED, '').trimEnd();

/** Our tables go, each with the blank line above it. One that the user has added to is theirs. */
function undo(text: string): Edit {
  const kept: string[] = [];
  const changes: string[] = [];
  const notes: string[] = [];
  for (const table of text.split(/^(?=\[)/m).map(linesOf)) {
    const ours = table.filter(isOurs);
    if (ours.length > 0 && table.filter(isSetting).every(isOurs)) {
      if (kept.at(-1)?.trim() === '') kept.pop();
      kept.push(...table.filter((line) => !isOurs(line)));
      changes.push(...ours.map((line) => `- ${shown(line)}`));
      continue;
    }
    if (ours.length > 0) notes.push(`${shown(table[0]!)} in config.toml has your edits, and was left alone.`);
    kept.push(...table);
  }
  const joined = text.endsWith('\n') ? kept.join('') : kept.join('').replace(/\r?\n$/, '');
  const restored = joined.replaceAll(DISABLED, '');
  return { text: otelIn(restored) ? restored : joined, changes, notes };
}

function tablesFor(endpoint: string, otel: Otel): string[][] {
  const exporter = [
    '[otel.exporter.otlp-http]',
    `endpoint = ${JSON.stringify(endpoint)}`,
    'protocol = "binary"',
  ];
  return [exporter, ...(otel.tool_result ? [] : [['[otel.tool_result]', `max_bytes = ${OUTPUT_BYTES}`]])];
}

function connect(text: string, endpoint: string): Edit {
  const unchanged = { text, changes: [] };
  if (Object(Object(otelIn(text)?.exporter)['otlp-http']).endpoint === endpoint) return unchanged;
  const bare = undo(text).text;
  const otel = otelIn(bare)!;
  const leftAlone = { ...unchanged, notes: [keptTelemetry('[otel] of config.toml')] };
  if (otel.exporter !== undefined && otel.exporter !== 'none') return leftAlone;

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = linesOf(bare).map((line) =>
    otel.exporter && NO_EXPORTER.test(line) ? DISABLED + line : line,
  );
  const tables = tablesFor(endpoint, otel);
  const added = tables.map((table) => newline + table.map((line) => line + ADDED + newline).join(''));
  // A file that does not end in a line break stays so, which is how undo knows.
  const open = bare !== '' && !bare.endsWith('\n');
  const connected = lines.join('') + (open ? newline + added.join('').trimEnd() : added.join(''));
  // An inline `otel = {…}` cannot be extended.
  if (!otelIn(connected)) return leftAlone;
  return { text: connected, changes: tables.flat().map((line) => `+ ${line}`) };
}

/** Codex's config.toml, edited as text so that its comments and layout stay. */
export function codexConfig(url: string): SettingsFile {
  return {
    name: 'config.toml',
    managed: '/etc/codex/config.toml',
    connect(text, _, path) {
      check(text, path);
      return connect(text, `${url}/v1/logs`);
    },
    undo(text, _, path) {
      check(text, path);
      return undo(text);
    },
  };
}
