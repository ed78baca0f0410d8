import type { ErrorFacts, ResultFacts } from '../../domain/facts.ts';
import { sizeClass } from '../digest.ts';
import { type Diagnostic, diagnosticsOf, kindOfError } from './diagnostics.ts';
import { closingLines, isGeneric, plainText, statedExitCode } from './envelope.ts';
import { type TestSummary, testSummaryOf } from './test-summary.ts';
import { steadyDigest } from './volatile.ts';

/** Errors open an output or close it, and summaries close it, so the middle of a long one is not read. */
const HEAD_READ = 4000;
const TAIL_READ = 8000;
const LINE_LENGTH = 300;
const LINES_COMPARED = 8;

const TRACEBACK =
  /^(?:Traceback \(most recent call last\)|goroutine \d+ \[|stack backtrace:|(?: {4}|\t)at \S.{0,300}:\d+\)?$)/m;
/** Kinds that are seldom the cause where another line names one. */
const VAGUE_KINDS = new Set(['other', 'exception']);

/** A tool's own complaint tells most; else the last line that names a cause; else the last exception. */
function tellingOf(diagnostics: readonly Diagnostic[]): Diagnostic {
  if (diagnostics[0]!.voice === 'tool' && !isGeneric(diagnostics[0]!.line)) return diagnostics[0]!;
  const recent = diagnostics.slice(-LINES_COMPARED);
  const kinds = recent.map(({ line }) => kindOfError(line).kind);
  if (kinds.at(-1) === 'exception') return recent.at(-1)!;
  const cause = kinds.findLastIndex((kind) => !VAGUE_KINDS.has(kind));
  return recent[cause >= 0 ? cause : kinds.lastIndexOf('exception')] ?? recent[0]!;
}

function errorOf(text: string, failing: TestSummary | undefined): ErrorFacts | undefined {
  const diagnostics = diagnosticsOf(text);
  if (diagnostics.length === 0) {
    if (failing === undefined) return undefined;
    // With no line that says why, only the whole output can tell one failure from another.
    const line = failing.lines.at(-1)!.replace(/^[= ]+|(?<![= ])[= ]+$/g, '');
    return { kind: 'test_failure', voice: 'program', digest: steadyDigest(text), line };
  }
  const telling = tellingOf(diagnostics);
  const { kind, subject } = kindOfError(telling.line);
  const error: ErrorFacts = {
    kind: failing !== undefined && VAGUE_KINDS.has(kind) ? 'test_failure' : kind,
    voice: diagnostics[0]!.voice === 'tool' ? 'tool' : telling.voice,
  };
  const closing = closingLines(text, 2);
  const lines = diagnostics.slice(-LINES_COMPARED).map(({ line }) => line);
  if (closing.some((line) => line.startsWith(lines.at(-1)!))) error.last = true;
  if (lines.every(isGeneric))
    return closing.length === 0
      ? error
      : { ...error, digest: steadyDigest(text), line: closing[0]!.slice(0, LINE_LENGTH) };
  // A bare `AssertionError` is told from the next only by where it was raised.
  const bare = !telling.line.includes(' ');
  error.digest = steadyDigest(bare ? text : [...lines, ...(failing?.lines ?? [])].join('\n'));
  error.line = telling.line.slice(0, LINE_LENGTH);
  if (subject !== undefined) error.subject = subject;
  return error;
}

/** An output, redacted but uncut. `failing` says that its report calls it a failure. */
export function resultFactsOf(output: string, failing: boolean): ResultFacts {
  const long = output.length > HEAD_READ + TAIL_READ;
  const text = plainText(long ? `${output.slice(0, HEAD_READ)}\n${output.slice(-TAIL_READ)}` : output);
  const facts: ResultFacts = { digest: steadyDigest(output), size: sizeClass(output.length) };
  const exit_code = statedExitCode(text);
  const tests = testSummaryOf(text);
  let error = errorOf(text, tests?.result === 'passed' ? undefined : tests);
  const [closing] = closingLines(text, 1);
  if (error === undefined && closing !== undefined && (failing || exit_code)) {
    const line = closing.slice(0, LINE_LENGTH);
    error = { ...kindOfError(line), voice: 'unmarked', digest: facts.digest, line };
  }
  if (exit_code !== undefined) facts.exit_code = exit_code;
  if (tests !== undefined) facts.tests = tests.result;
  if (error !== undefined) facts.error = error;
  if (error !== undefined && TRACEBACK.test(text)) facts.traceback = true;
  if (closing === undefined) facts.generic = true;
  return facts;
}
