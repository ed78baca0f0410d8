import type { Atom } from '../domain/atom.ts';
import type { CallFacts, CheckResult } from '../domain/facts.ts';
import type { Run, SignedRun } from '../domain/run.ts';
import type { Friction, SignedStep, Step } from '../domain/step.ts';
import { smallHashOf } from './digest.ts';
import { type Fate, fateOf } from './failure.ts';
import { baseName, conceal, extensionOf, relativeTo, tailOf } from './paths.ts';
import { bareToolName } from './tools/names.ts';
import { evidenceOf, MUCH_EVIDENCE, noveltyOf } from './web.ts';

/** What signing remembers of a run. It is plain, bounded data, which `sign` changes in place. */
export interface SigningState {
  /** Marks of the files seen, the latest last. */
  seen: number[];
  /** The first workspace that a call suggested. */
  workspace?: string;
  /** The file that is open in the agent's editor. */
  open?: string;
  queries?: (readonly number[])[];
  /** Hashes of the domains fetched. */
  domains?: number[];
}

const FILES_REMEMBERED = 128;
const QUERIES_REMEMBERED = 16;

export function startSigning(): SigningState {
  return { seen: [] };
}

/** The last two components of the path within the workspace. */
function keyPathOf({ workspace }: SigningState, path: string): string {
  if (workspace === undefined || !path.startsWith('/')) return tailOf(path);
  const name = baseName(path);
  return conceal(path) === conceal(workspace) + name ? name : tailOf(path);
}

/** A file in one small integer: 22 bits for its key, 7 for the folders above, 1 for being absolute. */
function markOf(path: string, keyPath: string): number {
  const above = smallHashOf(conceal(path)) & 0xfe;
  return (smallHashOf(keyPath) & ~0xff) | above | (path.startsWith('/') ? 1 : 0);
}

/** An absolute and a relative path can be compared only by their keys. */
function isSameFile(a: number, b: number): boolean {
  return a === b || (a >> 8 === b >> 8 && (a & 1) !== (b & 1));
}

function remember({ seen }: SigningState, mark: number, exists: boolean): void {
  const at = seen.findIndex((other) => isSameFile(mark, other));
  if (at >= 0) seen.splice(at, 1);
  if (exists && seen.push(mark) > FILES_REMEMBERED) seen.shift();
}

/** Adds the keys of the step's files, notes them as seen, and settles whether a write was an edit. */
function signFiles(
  state: SigningState,
  step: Step,
  paths: readonly string[],
  failed: boolean,
  keys: string[],
): Atom {
  const { call } = step;
  const missing = failed && (!call.runs || step.result?.error?.kind === 'missing_file');
  let atom = call.atom;
  for (const path of paths) {
    const keyPath = keyPathOf(state, path);
    const extension = extensionOf(path);
    keys.push(`FILE_PATH:${keyPath}`);
    if (extension !== undefined) keys.push(`FILE_EXT:${extension}`);
    const mark = markOf(path, keyPath);
    if (call.overwrites && state.seen.some((other) => isSameFile(mark, other))) atom = 'edit';
    if (!missing) remember(state, mark, call.atom !== 'delete_file');
  }
  if (!missing)
    for (const path of call.mentions ?? []) remember(state, markOf(path, keyPathOf(state, path)), true);
  return atom;
}

function signWeb(state: SigningState, call: CallFacts, keys: string[]): void {
  state.domains ??= [];
  for (const domain of call.domains ?? []) {
    keys.push(`URL_DOMAIN:${domain}`);
    const hash = smallHashOf(domain);
    if (state.domains.length < MUCH_EVIDENCE && !state.domains.includes(hash)) state.domains.push(hash);
  }
  keys.push(`EVIDENCE_COUNT:${evidenceOf(state.domains.length)}`);
  if (!call.query?.length) return;
  state.queries ??= [];
  keys.push(`QUERY_NOVELTY:${noveltyOf(call.query, state.queries)}`);
  if (state.queries.push(call.query) > QUERIES_REMEMBERED) state.queries.shift();
}

function checkOf(call: CallFacts, { failed, tests }: Fate): CheckResult | undefined {
  if (!call.checks && tests === undefined) return undefined;
  if (!failed) return 'passed';
  return tests === 'partial' ? 'partial' : 'failed';
}

function frictionOf({ error }: Fate): Friction | undefined {
  if (error?.digest === undefined) return undefined;
  return { kind: error.kind, subject: error.subject, digest: error.digest, line: error.line };
}

/** Reads the next step of a run. It uses the step's facts, and never its text. */
export function sign(state: SigningState, step: Step): SignedStep {
  const { call } = step;
  const fate = fateOf(step);
  state.workspace ??= call.workspace;
  if (call.editor === 'opens' && !fate.failed) state.open = call.files?.[0];
  const paths = call.files ?? (call.editor === 'uses' && state.open !== undefined ? [state.open] : []);

  const keys = fate.observations.map((observation) => `OBS:${observation}`);
  const atom = signFiles(state, step, paths, fate.failed, keys);
  keys.push(`ACTION:${atom}`, `TOOL:${bareToolName(step.tool)}`);
  if (call.command !== undefined) keys.push(`CMD:${call.command}`);
  if (atom === 'browse') signWeb(state, call, keys);

  const friction = frictionOf(fate);
  return {
    step,
    atom,
    failed: fate.failed,
    keys: keys.sort().filter((key, i) => key !== keys[i - 1]),
    files: paths.map((path) => relativeTo(state.workspace, path)),
    error:
      fate.failed && friction !== undefined ? { digest: friction.digest, line: friction.line } : undefined,
    check: checkOf(call, fate),
    friction,
  };
}

export function signRun(run: Run): SignedRun {
  const state = startSigning();
  return { ...run, steps: run.steps.map((step) => sign(state, step)) };
}
