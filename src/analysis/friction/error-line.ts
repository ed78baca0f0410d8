const LOG_PREFIX = /^(?:E {1,8}|(?:\S{0,40}\/)?(?:ba|z|da)?sh: (?:line \d+: |\d+: )?)/;
const FOLDERS = /(?<![\w.:/~-])[\w.~-]{0,60}(?:\/[\w.@+-]{1,80}){1,20}\/(?=[\w.])/g;
/** A number or an id, unless it is a code that says which error this is. */
const NUMBER =
  /\b(?<!(?:errno|http|status|error|code|pep)\W{1,3})(?:0x[\da-f]+|(?=[a-f]{0,40}\d)[\da-f]{7,40}|\d+(?:\.\d+){0,3})\b/gi;

const PATH = String.raw`['"‘]?([^\s'"‘’:]{1,300})['"’]?`;
const PATH_AFTER = new RegExp(`(?:no such file or directory(?:: |, \\w{1,9} )|does not exist: )${PATH}`, 'i');
const PATH_BEFORE = new RegExp(` ${PATH}(?:: (?:\\[Errno 2\\] )?No such file| (?:does not exist|not found))`);

/** The line without what differs from one run to the next: folders, numbers and ids. */
export function normalise(line: string): string {
  return line.replace(LOG_PREFIX, '').replace(FOLDERS, '…/').replace(NUMBER, 'N').replace(/\s+/g, ' ');
}

/** The path that an error says is missing. */
export function missingPath(line: string): string | undefined {
  const path = (PATH_AFTER.exec(line) ?? PATH_BEFORE.exec(line))?.[1];
  return path === undefined || /^(?:file|path|directory)$/i.test(path) ? undefined : path;
}
