import type { ErrorFacts, ErrorKind } from '../../domain/facts.ts';
import { baseName } from '../paths.ts';

/** How a tool opens its reply when it could not do what it was asked. */
const TOOL_ERROR = new RegExp(
  `^\\s{0,4}(?:${[
    '<tool_use_error>',
    String.raw`(?:Error|ERROR)(?::|\n| (?:running|executing|calling|invoking|loading|reading|writing|creating)\b)`,
    String.raw`\{\s{0,4}"(?:status": ?(?:"error"|[45]\d\d)|error": ?["{]|isError": ?true|success": ?false)`,
    String.raw`[Ff]ailed to \w|MCP error|Tool \S{1,100} not found`,
    'Your proposed edit has introduced|apply_patch verification failed|Invalid (?:patch|Context)',
    String.raw`(?:File|Directory) \S{1,300} (?:not found|does not exist)|File (?:not found|does not exist)`,
    'No file open|Could not find (?:oldString|the exact|a match)',
    "The user doesn't want to proceed|Permission to use .{1,300} denied",
  ].join('|')})`,
);

const SYSTEM_ERROR = `(?:command not found|not found$|No such file or directory|Permission denied|Operation not permitted|Is a directory|Not a directory|syntax error|cannot |can't |unterminated |unrecognized option|invalid option|unknown (?:option|command))`;

/** A complaint of the shell or of a utility, as in `cat: a.py: No such file or directory`. */
const SHELL_LINE = String.raw`(?:/[\w/.-]{1,80}/)?(?:[a-z][\w-]{0,20}|python[\d.]{1,5}): (?:.{0,300}?[: ])?${SYSTEM_ERROR}|fatal: |Command not found: `;

/** How programs start a line that reports an error. Source code that mentions one starts otherwise. */
const PROGRAM_LINES = [
  String.raw`(?:E {1,8}|Uncaught |Caused by: |Exception in thread "[^"\n]{1,60}" |- E\d+ )?(?:\w{1,40}\.){0,8}(?:[A-Z]\w{0,60})?(?:Error|Exception|DoesNotExist|Configured|Interrupt)(?::| \[\w{1,40}\]:|$)`,
  String.raw`E {3}assert |- [EF]\d{3} `,
  String.raw`(?:error|ERROR|FATAL|panic|Fatal error|PHP (?:Fatal|Parse) error|E)(?:\[\w{1,10}\])?: |\[ERROR\] |npm (?:ERR!|error) `,
  String.raw`[^\s:(]{1,200}(?::\d+(?::\d+)?:?|\(\d+,\d+\):|:) (?:- |fatal )?error(?::| [A-Z]+\d)`,
  String.raw`\S{1,200}\.go:\d+:\d+: |\S{1,200}\.rb:\d+:in .{1,300}Error\)$|thread '.{1,100}panicked`,
  String.raw`\S{1,200}: No module named |g?make(?:\[\d+\])?: \*\*\* |curl: \(\d+\) |ssh: |Can't locate `,
  String.raw`(?:\S{1,100}: )?Permission denied|.{0,100}Segmentation fault|Killed$|BUILD FAIL|Command timed out`,
];
const ERROR_LINE = new RegExp(`^(?:(${SHELL_LINE})|${PROGRAM_LINES.join('|')}).{0,400}`, 'gm');

/** Kinds of error, by the first pattern that the line matches. A pattern's group is the subject. */
const KINDS: readonly [ErrorKind, RegExp][] = [
  [
    'missing_command',
    /[Cc]ommand not found: ([\w.+-]*\w)|([^\s:]{1,60}): (?:command )?not found$|'([^']{1,60})' is not recognized as|^env: .([^\s'’]+).: No such|^timeout: failed to run command .([^\s'’]+)/,
  ],
  [
    'missing_module',
    /No module named '?([\w.]+)|Cannot find (?:module|package) '([^']+)|cannot load such file -- (\S+)|no required module provides package ([^\s;]+)|no package called .([\w.]+)|Can't locate (\S+)|fatal error: (\S+\.h(?:pp)?): No such|package ([\w.]+) does not exist|unresolved import `([^`]+)|cannot import name '?(\w+)|ImportError|ModuleNotFound/,
  ],
  [
    'edit_rejected',
    /proposed edit|old_?str|String to replace|string to replace|No replacement was|verification failed|expected lines|Could not find (?:edits|the exact)|patch (?:failed|does not apply)|has not been read yet|0 occurrences/i,
  ],
  ['timeout', /timed out|Timeout(?:Error|Expired|Exception)|ETIMEDOUT|deadline exceeded/i],
  [
    'permission',
    /Permission(?: denied|Error| to use)|not permitted|EACCES|EPERM|Access (?:is )?denied|Read-only file|\b40[13] (?:Forbidden|Unauthorized)|externally-managed|doesn't want to proceed/i,
  ],
  [
    'network',
    /Could(?: not|n't) (?:resolve|connect)|Connection ?(?:refused|reset|Error)|ECONN|ENOTFOUND|EAI_AGAIN|name resolution|Network is unreachable|Failed to connect|certificate verify|Name or service not known/i,
  ],
  [
    'resources',
    /No space left|out of memory|MemoryError|Cannot allocate|^Killed$|Too many open files|(?:address|port) (?:already )?in use|EADDRINUSE/i,
  ],
  [
    'missing_file',
    /No such file|ENOENT|FileNotFound|(?:File|Path|Directory)\b.{0,300}(?:not found|not exist)|can't open file/i,
  ],
  ['syntax', /Syntax ?Error|IndentationError|TabError|Parse error|unexpected EOF|unterminated /i],
  ['exception', /\b([A-Z]\w{0,60}(?:Error|Exception))\b|panic|Segmentation fault/],
];

export interface Diagnostic {
  readonly voice: ErrorFacts['voice'];
  readonly line: string;
}

export function kindOfError(line: string): { kind: ErrorKind; subject?: string } {
  for (const [kind, pattern] of KINDS) {
    const match = pattern.exec(line);
    if (match === null) continue;
    const subject = match.slice(1).find(Boolean)?.slice(0, 100);
    return { kind, subject: kind === 'missing_command' && subject ? baseName(subject) : subject };
  }
  return { kind: 'other' };
}

/** The lines of an output that report errors, in order. */
export function diagnosticsOf(text: string): Diagnostic[] {
  const found: Diagnostic[] = [];
  if (TOOL_ERROR.test(text)) {
    const opening = text
      .slice(0, 600)
      .replace(/<\/?tool_use_error>/g, '')
      .trim();
    const [first] = /^(?:\{[\s\S]*|.{0,8}\n.*|.*)/.exec(opening)!;
    found.push({ voice: 'tool', line: first.replace(/\s+/g, ' ') });
  }
  for (const match of text.matchAll(ERROR_LINE)) {
    if (match.index > 0 || found.length === 0)
      found.push({ voice: match[1] ? 'shell' : 'program', line: match[0].trim() });
  }
  return found;
}
