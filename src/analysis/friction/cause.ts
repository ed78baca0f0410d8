import type { ErrorKind } from '../../domain/facts.ts';
import type { Friction } from '../../domain/step.ts';
import { quote } from '../../engine/quote.ts';

interface Remedy {
  /** The environment is at fault, so that two runs of even one task make a case. */
  readonly environment: boolean;
  /** `what` is the missing thing or the error, quoted. */
  todo(what: string): string;
}

const environment = (todo: Remedy['todo']): Remedy => ({ environment: true, todo });
const habit = (todo: Remedy['todo']): Remedy => ({ environment: false, todo });

/** A failing test has none: it is the work, not an obstacle to it. */
export const REMEDIES: Readonly<Record<Exclude<ErrorKind, 'test_failure'>, Remedy>> = {
  missing_command: environment((what) => `Install the command ${what}, or say what to use instead`),
  missing_module: environment((what) => `Install the module ${what}, or put it on the path`),
  permission: environment((what) => `Grant the access, or say that it is off limits: ${what}`),
  network: environment((what) => `Make the host reachable, or say that it is not: ${what}`),
  timeout: environment((what) => `Allow more time, or offer a quicker command: ${what}`),
  resources: environment((what) => `Free or raise the resource: ${what}`),
  missing_file: habit((what) => `Provide the file, or say where it is: ${what}`),
  edit_rejected: habit((what) => `Explain the edit tool better: ${what}`),
  syntax: habit((what) => `Check the language version and the quoting: ${what}`),
  exception: habit((what) => `Fix the set-up, or say how to avoid ${what}`),
  other: habit((what) => `Look into ${what}`),
};

export interface Cause {
  /** Equal for failures that one fix would end. */
  readonly key: string;
  readonly kind: keyof typeof REMEDIES;
  /** The missing command or module, else the normalised error. Null if output was not kept. */
  readonly error: string | null;
}

const LOG_PREFIX = /^(?:E {1,8}|(?:\S{0,40}\/)?(?:ba|z|da)?sh: (?:line \d+: |\d+: )?)/;
const FOLDERS = /(?<![\w.:/~-])[\w.~-]{0,60}(?:\/[\w.@+-]{1,80}){1,20}\/(?=[\w.])/g;
const NUMBER = /\b(?:0x[\da-f]+|(?=[a-f]{0,40}\d)[\da-f]{7,40}|\d+(?:\.\d+){0,3})\b/gi;
const STATUS_CODE = /^[45]\d\d$/;

/** The line without what differs from one run to the next: folders, numbers and ids. */
export function normalise(line: string): string {
  return line
    .replace(LOG_PREFIX, '')
    .replace(FOLDERS, '…/')
    .replace(NUMBER, (number, at: number, text: string) =>
      STATUS_CODE.test(number) && /http|status|returned error/i.test(text.slice(0, at)) ? number : 'N',
    )
    .replace(/\s+/g, ' ');
}

export function causeOf({ kind, subject, line, digest }: Friction): Cause | undefined {
  // A bare `AssertionError` recurs everywhere, and is never the same fault.
  if (kind === 'test_failure' || (line !== undefined && !line.includes(' ') && kind === 'exception')) {
    return undefined;
  }
  // "Cannot import name" lacks a name within a module, which no install by that name provides.
  if (kind === 'missing_module' && line && (!subject || line.includes('import name'))) {
    return causeOf({ kind: 'exception', line, digest });
  }
  const missing = kind === 'missing_command' || kind === 'missing_module' ? subject : undefined;
  const error = missing ?? (line === undefined ? null : normalise(line));
  return { key: `${kind} ${error ?? digest}`, kind, error };
}

export function todoFor({ kind, error }: Cause, flaky: boolean): string {
  const what = error === null ? '(its text was not kept)' : quote(error, 110);
  return flaky ? `Make the tool reliable, since a plain retry works: ${what}` : REMEDIES[kind].todo(what);
}
