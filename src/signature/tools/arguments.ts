import { digestOf } from '../digest.ts';
import { meanings, wordSet } from '../vocabulary.ts';

export type Fields = Readonly<Record<string, unknown>>;

/** The part that an argument plays, by its name in lower case without separators. */
const ROLES = meanings({
  command: 'command cmd commandline commands keystrokes fullcommand shellcommand argv',
  folder: 'workdir cwd workingdir workingdirectory directory dirpath',
  path: `filepath path file filename absolutepath targetfile notebookpath relativepath filepaths paths files
    destination`,
  url: 'url urls uri link href',
  query: 'query q searchquery searchterm queries',
  pattern: 'pattern regex glob patterns filepattern',
  code: 'code script source',
  patch: 'patch patchtext diff',
  before: 'oldstring oldstr oldtext edits',
  body: 'content contents filetext newstring newstr newtext',
  action: 'action operation',
  typed: 'chars',
  /** A lone argument that readers could give no better name. */
  line: 'line input',
});

export type Role = typeof ROLES extends ReadonlyMap<string, infer R> ? R : never;

/** A call's arguments, and the first of them that plays each role. */
export interface Arguments {
  readonly fields: Fields;
  readonly by: Partial<Record<Role, unknown>>;
}

/** They tell a person why, or set a limit, and do not change what is asked. */
const NARRATION = wordSet(`description explanation justification reason reasoning rationale thought thoughts
  scratchpad summary note notes progress taskprogress statusupdate intent purpose instruction
  toolsummary toolaction securityrisk activeform comment why requestid callid toolcallid timestamp
  timeout timeoutms timeoutseconds yieldtimems`);

const plainNames = new Map<string, string>();
const MOST_NAMES = 2000;

function plainName(name: string): string {
  let plain = plainNames.get(name);
  if (plain === undefined) {
    plain = name.toLowerCase().replace(/[_-]/g, '');
    if (plainNames.size < MOST_NAMES && name.length < 60) plainNames.set(name, plain);
  }
  return plain;
}

export function roleOf(name: string): Role | undefined {
  return ROLES.get(plainName(name));
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const STRING_FIELD = /"(\w{1,40})"\s*:\s*\[?\s*"([^"\\]*(?:\\[\s\S][^"\\]*){0,2000})/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

/** The string fields of JSON text that was cut short. */
function salvageFields(json: string): Fields {
  const found = [...json.matchAll(STRING_FIELD)].map(([, name, value]) => [
    name,
    value!.replace(/\\(.)/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped),
  ]);
  return Object.fromEntries(found.reverse());
}

/** JSON text as the object that it stands for. Anything else comes back as it is. */
export function decodeArguments(args: unknown): unknown {
  if (typeof args !== 'string' || !/^\s*\{\s*["}]/.test(args)) return args;
  try {
    return JSON.parse(args);
  } catch {
    return args;
  }
}

/** Some recordings hold a whole call in one string, as `[read] {"path": ...}`. */
const INLINED_CALL = /^\[\w+\] (?=\{)|^\s*(?=\{\s*")/;

export function fieldsOf(args: unknown): Fields {
  const values = isFields(args) ? Object.values(args) : [args];
  const inlined = values.length === 1 && typeof values[0] === 'string' ? INLINED_CALL.exec(values[0]) : null;
  if (inlined !== null && (!isFields(args) || inlined[0].startsWith('['))) {
    const json = inlined.input.slice(inlined[0].length);
    const decoded = decodeArguments(json);
    return isFields(decoded) ? decoded : salvageFields(json);
  }
  if (isFields(args)) return args;
  return args === undefined || args === null ? {} : { input: args };
}

export function readArguments(args: unknown): Arguments {
  const fields = fieldsOf(args);
  const by: Arguments['by'] = {};
  for (const name of Object.keys(fields)) {
    const role = roleOf(name);
    if (role !== undefined) by[role] ??= fields[name] ?? undefined;
  }
  return { fields, by };
}

/** The strings in a value that is one string or a list of them. */
export function stringsOf(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).filter((item) => typeof item === 'string');
}

function canonical(value: unknown): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isFields(value)) return String(value);
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${name}:${canonical(value[name])}`).join()}}`;
}

/** Ignores key order and narration, unless narration is all that the call holds. */
export function digestOfCall(tool: string, fields: Fields): string {
  const all = Object.keys(fields).sort();
  const asking = all.filter((name) => !NARRATION.has(plainName(name)));
  const names = asking.length > 0 ? asking : all;
  return digestOf(`${tool}(${names.map((name) => `${name}:${canonical(fields[name])}`).join()})`);
}
