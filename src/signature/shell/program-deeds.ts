import type { Atom } from '../../domain/atom.ts';
import type { Deed } from '../deed.ts';
import { extensionOf } from '../paths.ts';
import { scriptDeed } from '../script.ts';
import { wordSet } from '../vocabulary.ts';
import { authoredInput, type Invocation } from './invocations.ts';
import { filesAmong, firstOperand, has, isPlainPath, operandsOf, programOf } from './operands.ts';
import { INTERPRETERS, PROGRAMS, SHELLS } from './programs.ts';
import { namedFiles, READERS } from './readers.ts';
import { atomOfToolchain, checkOfProgram } from './toolchains.ts';

const INTERPRETER_OPTIONS = wordSet('-W -X -I -r --require --import --loader -cp -classpath -d -o --source');
const INLINE_OPTION = /^(?:-[a-zA-Z]{0,4}[ceE]|--eval|-p|--print)$/;
const SYNTAX_CHECKS = new Map(
  Object.entries({ node: /^(?:-c|--check)$/, ruby: /^-w?cw?$/, perl: /^-w?cw?$/, php: /^-l$/ }),
);
const TEST_SCRIPT = /^(?:run[_-]?(?:all[_-]?)?)?(?:tests?|doctest)(?:[_.-]|$)|[_.-](?:tests?|spec)\.\w+$/i;
const TEST_MODULE = /^tests?\.|\.(?:run)?tests?$/;
/** `bin/test` and `./install` are the project's own, whatever the system has of that name. */
const OWN_NAMESAKE = /^(?!\/(?:usr|bin)\/).*\/(?:test|install|open|create)$/;
const ASKS_ABOUT = /^(?:--version|-version|-V|--help)$/;
const PROGRAM_NAME = /^[a-z][\w+-]{0,23}$/;

function atomOfScriptName(name: string): Atom {
  if (TEST_SCRIPT.test(name)) return 'run_test';
  return /^(?:run[_-])?lint\b/.test(name) ? 'lint' : 'run_code';
}

/** A script or a binary of the project's own, judged by its name. */
function scriptFileDeed(words: readonly string[]): Deed {
  const name = programOf(words[0]!);
  const atom =
    checkOfProgram(name.replace(/\.[cm]?js$/, '')) ?? atomOfToolchain(name, words) ?? atomOfScriptName(name);
  return { atom, files: filesAmong(words) };
}

/** `python -m pytest` does what `pytest` does. */
function moduleDeeds(words: string[]): Deed[] {
  const module = words[0]!;
  const known = knownDeeds({ words }, module);
  return (
    known?.map((deed) => ({ command: module, ...deed })) ?? [
      { atom: TEST_MODULE.test(module) ? 'run_test' : 'run_code' },
    ]
  );
}

/** What an interpreter's options make of it, where it does not simply run a script. */
function optionDeed(program: string, options: string[], rest: string[]): Deed | undefined {
  const syntaxCheck = SHELLS.has(program) ? /^-n$/ : SYNTAX_CHECKS.get(program);
  if (syntaxCheck !== undefined && has(options, syntaxCheck)) {
    return { atom: 'lint', files: filesAmong(rest) };
  }
  if (options.includes('--test') || has(rest, /^org\.junit\.|junit-platform/)) {
    return { atom: 'run_test', files: filesAmong(rest) };
  }
  if (program !== 'perl' && program !== 'ruby') return undefined;
  const files = filesAmong(rest.slice(1));
  if (has(options, /^-[0-9alnpw]*i/)) return { atom: 'edit', files };
  return has(options, /^-[0-9alw]*[np]/) ? { atom: 'read_file', files } : undefined;
}

function interpreterDeeds(invocation: Invocation, program: string): Deed[] {
  const { words } = invocation;
  if (program === 'php' && words[1] === '-r') return [scriptDeed(words[2] ?? '')];
  const operand = firstOperand(words, program === 'coverage' ? 2 : 1, INTERPRETER_OPTIONS);
  const options = words.slice(1, operand);
  const rest = words.slice(operand);
  const special = optionDeed(program, options, rest);
  if (special !== undefined) return [special];
  if (rest.length === 0 || options.includes('-')) return [scriptDeed(authoredInput(invocation) ?? '')];
  const lastOption = options.at(-1) ?? '';
  if (lastOption === '-m') return moduleDeeds(rest);
  return [INLINE_OPTION.test(lastOption) ? scriptDeed(rest[0]!) : scriptFileDeed(rest)];
}

function knownDeeds(invocation: Invocation, program: string): Deed[] | undefined {
  if (INTERPRETERS.has(program) || SHELLS.has(program)) return interpreterDeeds(invocation, program);
  const read = READERS.get(program)?.(invocation, program);
  if (read !== undefined) return read;
  const { words } = invocation;
  const atom = atomOfToolchain(program, words) ?? PROGRAMS.get(program);
  if (atom === undefined) return undefined;
  if (atom === 'other' || atom === 'package') return [{ atom }];
  const takesOnlyPaths = atom === 'create_file' || atom === 'delete_file' || program === 'cat';
  return [
    { atom, files: takesOnlyPaths ? operandsOf(words).filter(isPlainPath) : namedFiles(words, program) },
  ];
}

/** A program never heard of runs code if it is the project's own, or is handed a file. */
function unknownDeed({ words }: Invocation, program: string): Deed {
  const own = words[0]!.includes('/') || extensionOf(program) !== undefined;
  if (own && isPlainPath(program)) return { ...scriptFileDeed(words), command: 'script' };
  const command = PROGRAM_NAME.test(program) ? program : undefined;
  if (command === undefined && !program.startsWith('$')) return { atom: 'other', runs: true };
  const files = filesAmong(words.slice(1));
  if (words[1] === 'test') return { atom: 'run_test', command, files };
  if (words[1] === 'lint') return { atom: 'lint', command, files };
  return { atom: files.length > 0 ? 'run_code' : 'other', command, files, runs: true };
}

/** What one program does by itself, pipes and redirections aside. */
export function programDeeds(invocation: Invocation, program: string): Deed[] {
  const { words } = invocation;
  const deeds = OWN_NAMESAKE.test(words[0]!) ? undefined : knownDeeds(invocation, program);
  if (deeds === undefined) return [unknownDeed(invocation, program)];
  if (words.length === 2 && ASKS_ABOUT.test(words[1]!)) {
    return [{ atom: 'other', command: program, runs: true }];
  }
  for (const deed of deeds) deed.command ??= program;
  return deeds;
}
