import type { CheckResult, ErrorFacts, ErrorKind, Observation } from '../domain/facts.ts';
import type { Step } from '../domain/step.ts';

/** `xargs` turns a probe's 1 into 123. */
const FOUND_NOTHING = new Set([1, 123]);
const TIMED_OUT = 124;
/** What agents report for a command that is still running or was never started. */
const NO_STATUS = -1;

const OBSERVATION_OF: Partial<Record<ErrorKind, Observation>> = {
  missing_command: 'missing_file',
  missing_file: 'missing_file',
  missing_module: 'import_error',
  syntax: 'syntax_error',
  permission: 'permission',
  timeout: 'timeout',
};

/** How a step went, from its call and its result together. */
export interface Fate {
  readonly failed: boolean;
  /** The error that it met, as opposed to one that it displayed. */
  readonly error?: ErrorFacts;
  readonly tests?: CheckResult;
  readonly observations: readonly Observation[];
}

/** Only a shell or a program states an exit status. In other output it is somebody's text. */
function exitCodeOf({ call, result, exit_code }: Step): number | undefined {
  const code = exit_code ?? (call.runs || call.command !== undefined ? result?.exit_code : undefined);
  return code === NO_STATUS ? undefined : code;
}

function isOwnError({ call }: Step, { voice }: ErrorFacts, exitCode: number | undefined): boolean {
  if (voice === 'unmarked') return false;
  if (call.runs) return true;
  if (voice === 'shell') return call.command !== undefined;
  return voice === 'tool' && exitCode !== 0;
}

function foundNothing({ call, result }: Step, exitCode: number | undefined): boolean {
  if (exitCode === undefined) return call.atom === 'search_repo' && result?.size === 0;
  return call.probes === true && FOUND_NOTHING.has(exitCode) && (!call.runs || call.masks === true);
}

function hasFailed(step: Step, exitCode: number | undefined, error: ErrorFacts | undefined): boolean {
  const reported = exitCode === undefined ? step.failed : exitCode !== 0;
  if (reported) return error !== undefined || !foundNothing(step, exitCode);
  if (error === undefined) return false;
  if (exitCode === 0) return step.call.masks === true && error.last === true;
  if (error.voice === 'tool') return reported === undefined || step.call.command === undefined;
  return error.last === true || (reported === undefined && error.kind === 'missing_command');
}

/** A program that succeeds may print the word "error", and passing tests print those that they provoke. */
function outlivesSuccess({ result }: Step, { kind, voice }: ErrorFacts): boolean {
  if (result?.tests === 'passed') return false;
  return voice === 'shell' || result?.traceback === true || (kind !== 'other' && kind !== 'exception');
}

export function fateOf(step: Step): Fate {
  const { call, result } = step;
  const exitCode = exitCodeOf(step);
  const tests = call.runs ? result?.tests : undefined;
  const own =
    result?.error !== undefined && isOwnError(step, result.error, exitCode) ? result.error : undefined;
  const testsFailed = tests === 'failed' || tests === 'partial';
  const failed = testsFailed || hasFailed(step, exitCode, own);
  const hidden = own !== undefined && outlivesSuccess(step, own) ? own : undefined;
  const error = failed ? result?.error : hidden;

  const observations: Observation[] = [];
  const cause = exitCode === TIMED_OUT ? 'timeout' : error && OBSERVATION_OF[error.kind];
  if (failed || error !== undefined) observations.push('error');
  else if (result !== undefined || exitCode !== undefined || step.failed === false)
    observations.push('success');
  if (cause !== undefined) observations.push(cause);
  if (error !== undefined && result?.traceback) observations.push('traceback');
  if (testsFailed) observations.push('test_failed');
  else if (tests === 'passed' && !failed) observations.push('test_passed');
  return { failed, error, tests, observations };
}
