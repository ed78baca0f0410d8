import type { Atom } from '../../domain/atom.ts';
import type { Deed } from '../deed.ts';
import { patchDeeds } from '../patch.ts';
import { baseName, extensionOf } from '../paths.ts';
import { scriptDeed } from '../script.ts';
import { wordSet } from '../vocabulary.ts';
import type { Invocation } from './invocations.ts';
import { filesAmong, firstOperand, isPlainPath, operandsOf, programOf } from './operands.ts';
import { AUTHORS, INTERPRETERS, PATTERN_FIRST, PROGRAMS, SHELLS } from './programs.ts';
import { atomOfTask, atomOfToolchain } from './toolchains.ts';

type Reader = (invocation: Invocation, program: string) => Deed | Deed[] | undefined;

const SUBMIT_MARKER = /^(?:COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)/;
const SEARCH_OPTIONS = wordSet(`-e -f -A -B -C -m -g -t -T -F --glob --type --include --exclude --exclude-dir
  --regexp --expression -name -iname -path -not -newer -I`);
const SCRIPT_OPTIONS = wordSet('-e -f -v --expression');
const GIT_OPTIONS = wordSet('-C -c --git-dir --work-tree -m');
const INTERPRETER_OPTIONS = wordSet('-W -X -I -r --require --import --loader -cp -classpath -d -o --source');
const INLINE_OPTION = /^(?:-[a-zA-Z]{0,4}[ceE]|--eval|-p|--print)$/;
const SYNTAX_CHECKS = new Map(
  Object.entries({ node: /^(?:-c|--check)$/, ruby: /^-w?cw?$/, perl: /^-w?cw?$/, php: /^-l$/ }),
);

const has = (words: readonly string[], option: RegExp): boolean => words.some((word) => option.test(word));

/** The text that the agent wrote for this program's standard input. */
export function authoredInput({ input, upstream }: Invocation): string | undefined {
  if (input !== undefined || !AUTHORS.has(upstream?.words[0] ?? '')) return input;
  return upstream!.words[0] === 'cat' ? upstream!.input : operandsOf(upstream!.words).join(' ');
}

function namedFiles(words: readonly string[], program: string): string[] {
  if (!PATTERN_FIRST.has(program))
    return filesAmong(operandsOf(words, program === 'find' ? SEARCH_OPTIONS : undefined));
  const operands = operandsOf(words, /grep|rg|ag/.test(program) ? SEARCH_OPTIONS : SCRIPT_OPTIONS);
  return filesAmong(has(words, /^(?:-e|-f|--regexp|--expression)$/) ? operands : operands.slice(1));
}

function editsInPlace(option: RegExp): Reader {
  return ({ words }, program) =>
    has(words, option) ? { atom: 'edit', files: namedFiles(words, program) } : undefined;
}

const readPatch: Reader = (invocation) => {
  const { words } = invocation;
  if (has(words, /^--(?:check|stat|dry-run)$/)) return { atom: 'version_control' };
  return patchDeeds(authoredInput(invocation) ?? words[1] ?? '');
};

const readGit: Reader = (invocation, program) => {
  const [subcommand, ...operands] = operandsOf(invocation.words, GIT_OPTIONS);
  if (subcommand === 'apply' || subcommand === 'am') return readPatch(invocation, program);
  if (/^(?:grep|ls-files|ls-tree)$/.test(subcommand ?? '')) return { atom: 'search_repo', probes: true };
  return { atom: 'version_control', files: filesAmong(operands), probes: subcommand === 'diff' || undefined };
};

const readCopy: Reader = ({ words }, program) => {
  const operands = operandsOf(words);
  const files = filesAmong(operands.slice(-1));
  return program === 'mv' ? { atom: 'edit', files } : { atom: 'create_file', files, overwrites: true };
};

const readEcho: Reader = ({ words }) => (has(words, SUBMIT_MARKER) ? { atom: 'submit' } : undefined);

const readFetch: Reader = ({ words }) => ({
  atom: 'browse',
  urls: words.filter((word) => /^(?:https?:\/\/|www\.)/.test(word)),
});

/** SWE-agent's editor keeps one file open, and its commands arrive through the shell. */
function editorCommand(atom: Atom, editor: Deed['editor']): Reader {
  return ({ words }) => {
    if (editor === 'uses') return { atom, editor };
    const files = words.slice(1, 2).filter(isPlainPath);
    return files.length === 0 ? undefined : { atom, editor, files };
  };
}

const READER_TABLE: Record<string, Reader> = {
  'sed gsed': editsInPlace(/^(?:-[nErsuz]*i|--in-place)/),
  'awk gawk': editsInPlace(/^inplace$/),
  yq: editsInPlace(/^(?:-i|--inplace)$/),
  'patch apply_patch applypatch': readPatch,
  git: readGit,
  'cp mv ln rsync install': readCopy,
  'echo printf': readEcho,
  'curl wget http https xh lynx w3m': readFetch,
  find: ({ words }) => (words.includes('-delete') ? { atom: 'delete_file' } : undefined),
  'tar unzip': ({ words }) =>
    /^(?:-?t[a-z]*|-l|--list)$/.test(words[1] ?? '') ? { atom: 'search_repo' } : undefined,
  'docker podman compose docker-compose': ({ words }) =>
    has(words.slice(1, 4), /^(?:build|run|up)$/) ? { atom: 'run_code' } : undefined,
  'gcc g++ cc clang clang++': ({ words }) => (words.includes('-fsyntax-only') ? { atom: 'lint' } : undefined),
  'tox nox': ({ words }) =>
    words.slice(2).some((word) => /^\w+$/.test(word) && atomOfTask(word) === 'lint')
      ? { atom: 'lint' }
      : undefined,
  open: editorCommand('read_file', 'opens'),
  create: editorCommand('create_file', 'opens'),
  'goto scroll_up scroll_down': editorCommand('read_file', 'uses'),
  undo_edit: editorCommand('edit', 'uses'),
  str_replace_editor: ({ words: [, action, ...operands] }) => ({
    atom: action === 'view' ? 'read_file' : action === 'create' ? 'create_file' : 'edit',
    files: operands.slice(0, 1),
    overwrites: action === 'create' || undefined,
  }),
};
const READERS = new Map(
  Object.entries(READER_TABLE).flatMap(([names, reader]) =>
    [...wordSet(names)].map((name) => [name, reader]),
  ),
);

const TEST_SCRIPT = /^(?:run[_-]?(?:all[_-]?)?)?(?:tests?|doctest)(?:[_.-]|$)|[_.-](?:tests?|spec)\.\w+$/i;

/** A script or a binary of the project's own, judged by its name. */
function readScriptFile(words: readonly string[]): Deed {
  const program = programOf(words[0]!);
  const known = [PROGRAMS.get(program)].find(
    (atom) => atom === 'run_test' || atom === 'lint' || atom === 'package',
  );
  const named = TEST_SCRIPT.test(program) ? 'run_test' : /^lint\b/.test(program) ? 'lint' : undefined;
  return { atom: known ?? atomOfToolchain(program, words) ?? named ?? 'run_code', files: filesAmong(words) };
}

function readModule(words: string[]): Deed[] {
  const module = words[0]!;
  if (module === 'json.tool') return [{ atom: 'read_file', files: filesAmong(words.slice(1)) }];
  const known = knownDeeds({ words }, module);
  const atom = /^tests?\.|\.(?:run)?tests?$/.test(module) ? 'run_test' : 'run_code';
  return known?.map((deed) => ({ ...deed, command: deed.command ?? module })) ?? [{ atom }];
}

function readInterpreter(invocation: Invocation, program: string): Deed | Deed[] {
  const { words } = invocation;
  const operand = firstOperand(words, program === 'coverage' ? 2 : 1, INTERPRETER_OPTIONS);
  const options = words.slice(1, operand);
  const rest = words.slice(operand);
  const syntaxCheck = SHELLS.has(program) ? /^-n$/ : SYNTAX_CHECKS.get(program);
  if (syntaxCheck !== undefined && has(options, syntaxCheck))
    return { atom: 'lint', files: filesAmong(rest) };
  if (program === 'perl' || program === 'ruby') {
    const files = filesAmong(rest.slice(1));
    if (has(options, /^-[0-9alnpw]*i/)) return { atom: 'edit', files };
    if (has(options, /^-[0-9alw]*[np]/)) return { atom: 'read_file', files };
  }
  if (options.includes('--test') || has(rest, /^org\.junit\.|junit-platform/))
    return { atom: 'run_test', files: filesAmong(rest) };
  if (options.at(-1) === '-m' && rest.length > 0) return readModule(rest);
  if (INLINE_OPTION.test(options.at(-1) ?? '') || (program === 'php' && options.includes('-r')))
    return scriptDeed(rest[0] ?? options.at(-1)!);
  if (rest.length === 0 || options.includes('-')) return scriptDeed(authoredInput(invocation) ?? '');
  return readScriptFile(rest);
}

function knownDeeds(invocation: Invocation, program: string): Deed[] | undefined {
  const { words } = invocation;
  const interprets = INTERPRETERS.has(program) || SHELLS.has(program);
  const read = (interprets ? readInterpreter : READERS.get(program))?.(invocation, program);
  if (read !== undefined) return Array.isArray(read) ? read : [read];
  const atom = atomOfToolchain(program, words) ?? PROGRAMS.get(program);
  if (atom === undefined) return undefined;
  if (atom === 'other' || atom === 'package') return [{ atom }];
  const plain = atom === 'create_file' || atom === 'delete_file' || program === 'cat';
  return [{ atom, files: plain ? operandsOf(words).filter(isPlainPath) : namedFiles(words, program) }];
}

/** A program never heard of runs code if it is the project's own, or is handed a file. */
function unknownDeed({ words }: Invocation, program: string): Deed {
  const own = words[0]!.includes('/') || extensionOf(program) !== undefined;
  if (own && isPlainPath(words[0]!)) return { ...readScriptFile(words), command: 'script' };
  if (!/^[a-z][\w+-]{0,23}$/.test(program)) return { atom: 'other', runs: true };
  const files = filesAmong(words.slice(1));
  if (words[1] === 'test') return { atom: 'run_test', command: program, files };
  return { atom: files.length > 0 ? 'run_code' : 'other', command: program, files, runs: true };
}

/** What one program does by itself, pipes and redirections aside. */
export function programDeeds(invocation: Invocation, program: string): Deed[] {
  const { words } = invocation;
  const asksAbout = words.length === 2 && /^(?:--version|-version|-V|--help)$/.test(words[1]!);
  // `bin/test` and `./install` are the project's own, whatever the system has of that name.
  const own =
    /^(?:\.\/|bin\/|scripts?\/|[\w./-]*\/bin\/test$)/.test(words[0]!) &&
    /^(?:test|install|open|create)$/.test(baseName(words[0]!));
  const deeds = own ? undefined : knownDeeds(invocation, program);
  if (deeds === undefined) return [unknownDeed(invocation, program)];
  if (asksAbout) return [{ atom: 'other', command: program, runs: true }];
  for (const deed of deeds) deed.command ??= program;
  return deeds;
}
