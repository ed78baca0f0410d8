import { STAGE_OF } from '../../domain/atom.ts';
import type { Deed } from '../deed.ts';
import { resolvePath } from '../paths.ts';
import { authoredInput, type Invocation, invocationsOf } from './invocations.ts';
import { isPlainPath, operandsOf, programOf } from './operands.ts';
import { programDeeds } from './program-deeds.ts';
import { AUTHORS, FILTER_ATOMS, INTERPRETERS, PROBES, SCENERY, SHELLS } from './programs.ts';
import { unwrap } from './wrappers.ts';

/** What a command line does, and the programs that it runs to do it. */
export interface ShellReading {
  readonly deeds: Deed[];
  readonly invocations: Invocation[];
  /** The working folder so far. */
  folder?: string;
}

/** SWE-agent's and DARS's editor commands, whose bodies are source code and not shell. */
const EDITOR_CHANGE = /^\s*(edit|insert|append)(?:[ \t]|\n|$)/;
const DEEPEST_SHELL = 3;

/** The script that a shell or `eval` is handed. */
function innerScript(invocation: Invocation, program: string, wrapped: boolean): string | undefined {
  const { words } = invocation;
  if (program === 'eval') return words.slice(1).join(' ');
  if (wrapped && words.length === 1 && /\s/.test(words[0]!)) return words[0];
  if (!SHELLS.has(program)) return undefined;
  const option = words.findIndex((word) => /^(?:-[a-z]{0,4}c|-Command|\/c)$/.test(word));
  if (option > 0) return /^(?:cmd|p)/.test(program) ? words.slice(option + 1).join(' ') : words[option + 1];
  return operandsOf(words).length === 0 ? authoredInput(invocation) : undefined;
}

/** Whether what flows out of the program is text that the agent wrote, or a plain copy of a file. */
function isAuthored({ words, upstream, input }: Invocation): boolean {
  const program = programOf(words[0] ?? ':');
  if (upstream !== undefined && input === undefined && /^(?:cat|tee|sponge|base64)$/.test(program))
    return isAuthored(upstream);
  return AUTHORS.has(program) || (input !== undefined && /^(?:tee|base64)$/.test(program));
}

function writeDeed(paths: string[], appends: boolean, command: string | undefined): Deed {
  const files = paths.filter(isPlainPath);
  return appends
    ? { atom: 'edit', command, files }
    : { atom: 'create_file', command, files, overwrites: true };
}

/** Saving a program's output is no change, so only authored text counts as written. */
function writeDeeds(invocation: Invocation, program: string): Deed[] {
  const { words, output } = invocation;
  if (program === 'sponge') return [writeDeed(words.slice(1), true, program)];
  if ((output === undefined && program !== 'tee') || !isAuthored(invocation)) return [];
  if (program !== 'tee') return [writeDeed([output!.path], output!.appends, program || undefined)];
  const paths = operandsOf(words).filter((path) => !path.startsWith('/dev/'));
  return paths.length === 0
    ? []
    : [writeDeed(paths, words.includes('-a') || words.includes('--append'), program)];
}

function isFilter(deed: Deed, { upstream, input }: Invocation, program: string): boolean {
  if (upstream === undefined || input !== undefined) return false;
  const inline = INTERPRETERS.has(program) && deed.atom === 'run_code' && !deed.files?.length;
  return FILTER_ATOMS.has(deed.atom) || (inline && !isAuthored(upstream));
}

/** The commands that `find` runs on what it finds. */
function executedByFind(words: string[]): string[] | undefined {
  const start = words.findIndex((word) => word === '-exec' || word === '-execdir') + 1;
  if (start === 0) return undefined;
  const end = words.findIndex((word, i) => i >= start && (word === ';' || word === '+'));
  return words.slice(start, end < 0 ? undefined : end);
}

function record(reading: ShellReading, deed: Deed): void {
  const { folder } = reading;
  deed.folder = folder;
  deed.files &&= deed.files.map((file) => resolvePath(file, folder));
  reading.deeds.push(deed);
}

function readInvocation(reading: ShellReading, outer: Invocation, depth: number): void {
  const words = unwrap(outer.words);
  const invocation = words === outer.words ? outer : { ...outer, words };
  const program = programOf(words[0] ?? '');
  const script = depth < DEEPEST_SHELL ? innerScript(invocation, program, invocation !== outer) : undefined;
  if (script !== undefined) {
    for (const inner of invocationsOf(script, { nested: outer.nested }))
      readInvocation(reading, inner, depth + 1);
    return;
  }
  reading.invocations.push(invocation);
  const written = writeDeeds(invocation, program);
  for (const deed of written) record(reading, deed);
  if (program === 'cd' || program === 'pushd') {
    reading.folder = isPlainPath(words[1] ?? '') ? resolvePath(words[1]!, reading.folder) : undefined;
  }
  if (written.length > 0 || program === '' || SCENERY.has(program)) return;
  for (const deed of programDeeds(invocation, program)) {
    // `cat $(find ...)` reads, and `kill $(cat pid)` does not: a look-up that supplies words adds nothing.
    const supplies = invocation.nested && (FILTER_ATOMS.has(deed.atom) || deed.atom === 'version_control');
    const probes = PROBES.has(program) || deed.probes || undefined;
    if (supplies || isFilter(deed, invocation, program)) record(reading, { atom: 'other', probes });
    else record(reading, Object.assign(deed, { probes }));
  }
  const executed = program === 'find' && depth < DEEPEST_SHELL ? executedByFind(words) : undefined;
  if (executed !== undefined) readInvocation(reading, { words: executed }, depth + 1);
}

/** Whether the last program to speak is not the one whose success matters. */
function masksExit({ deeds }: ShellReading, source: string): boolean {
  const last = deeds.findLastIndex(
    (deed) => deed.runs || STAGE_OF[deed.atom] === 'verify' || deed.atom === 'package',
  );
  return last >= 0 && (last < deeds.length - 1 || source.includes('|| true')) && !source.includes('pipefail');
}

/** Reads a command line, or a program with its arguments, run in `folder`. */
export function readCommand(command: string | string[], folder?: string): ShellReading {
  const reading: ShellReading = { deeds: [], invocations: [], folder };
  const source = typeof command === 'string' ? command : command.join(' ');
  const change = EDITOR_CHANGE.exec(source);
  if (change !== null) {
    record(reading, { atom: 'edit', command: change[1], editor: 'uses' });
    return reading;
  }
  const invocations = typeof command === 'string' ? invocationsOf(command) : [{ words: command }];
  for (const invocation of invocations) readInvocation(reading, invocation, 0);
  if (masksExit(reading, source)) reading.deeds.push({ atom: 'other', masks: true });
  return reading;
}
