export const REDACTED = '[REDACTED]';

const SECRET_WORD =
  'pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth(?:orization)?|cookie|signature|sig|dsn|pat';
/** Names whose value is a secret, once written in lower case with underscores. */
const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|secret|token|credentials?|authorization|cookie|(?:^|_)(?:auth|pass)|_pwd|_pat|_dsn|(?:api|access|secret|private|signing|encryption|master|account|client|licen[sc]e|auth|app|subscription|service|role|deploy|ssh|admin)_?key)(?:_?\d|_(?:value|base|data|string|prod|dev|live))?$/;
/** Tokens that are no credentials: those of lexers, language models and paging. */
const HARMLESS_TOKEN =
  /(?:^|_)(?:next|prev|page|pad|eos|bos|unk|sep|cls|mask|start|end|last|first|current|max|cancellation|continuation)_?token$/;
const PUBLIC_KEY = /(?:PRIMARY|FOREIGN|PUBLIC|CACHE|SORT|PARTITION|SESSION|META|STORAGE)_KEY$/;

export function isSecretName(name: string): boolean {
  if (name.length > 100) return false;
  const snake = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase();
  if (SECRET_NAME.test(snake)) return !HARMLESS_TOKEN.test(snake);
  return name.endsWith('_KEY') && !PUBLIC_KEY.test(name);
}

/** The end of a name that may be a secret's, and what joins it to a value. */
const ASSIGNMENT = new RegExp(
  String.raw`(?:${SECRET_WORD})(?:_?\d|[_-](?:value|base|data|string|prod|dev|live))?(?=((?:\\{0,7}["']\]?)?(?:: ?(?:str|string|String))?[ \t]{0,20}(?::=|=>|[:=](?![:=]))[ \t]{0,20}|[ >]))`,
  'gi',
);
const NAME_CHARACTER = /[\w.-]/;
const OPENING_QUOTE = /[brf]?(\\{0,7}["'`])/y;
const BARE_VALUE = /[^\s"'`\\,;&|()<>{}]{1,4000}/y;
const REST_OF_LINE = /[^\s"'`\\]{1,500}(?=\r?\n|\\n|$)/y;
const HEADER_VALUE = /(?:[^\n"'`\\]){1,4000}/y;
const LONGEST_QUOTED = 4000;

/** A reference to a secret, a blank to fill in, or a value that is plainly none. */
const STAND_IN =
  /^(?:\[REDACTED\]|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_\d]+$|\{|%[s(]|<|\*+$|\.\.\.$|(?:null|none|nil|undefined|true|false|yes|no|str|string|int|bool|boolean|number|any|bytes|required|optional|await|new|lambda|function|not|include|omit|same-origin)$)/i;
const MEMBER_ACCESS = /^[*&!@]?[A-Za-z_]+(?:\??\.[A-Za-z_]+\d?)+$|^[\w.]+\[/;
const IDENTIFIER = /^[*&!@]?[A-Za-z_]+\d?$/;

type Span = readonly [start: number, end: number];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function quotedValue(text: string, start: number, quote: string): Span | undefined {
  const reach = text.slice(start, start + LONGEST_QUOTED);
  let end = reach.indexOf(quote);
  while (end > 0 && reach[end - 1] === '\\') end = reach.indexOf(quote, end + 1);
  const line = reach.indexOf('\n');
  if (line >= 0 && (end < 0 || line < end)) return undefined;
  const value = end < 0 ? reach : reach.slice(0, end);
  // In `input("Password: ")` the quote closes a string, and opens none.
  return value.length < 3 || /^[\s),]/.test(value) || STAND_IN.test(value)
    ? undefined
    : [start, start + value.length];
}

/** Whether an unquoted value is an expression of a program, as in `token = self.token`. */
function isCode(name: string, joint: string, value: string, next: string): boolean {
  if (next === '(' || MEMBER_ACCESS.test(value) || value.startsWith('[')) return true;
  if (!IDENTIFIER.test(value)) return /^\d{1,5}$/.test(value) && !/pass/i.test(name);
  if (/^[,)<}]/.test(next) || (next === ';' && joint !== '=') || value.toLowerCase() === name.toLowerCase())
    return true;
  if (joint === '=' || value.length >= 24) return /_(?:password|token|secret|key)$/.test(value);
  const ends = /^[\r\n\\"']?$/.test(next);
  return (
    !ends || !/pass|secret|key/i.test(name) || /_|^[A-Z][a-z]+[A-Z]|[a-z](?:Password|Secret|Key)$/.test(value)
  );
}

function secretAfter(text: string, nameStart: number, name: string, joint: string): Span | undefined {
  const start = nameStart + name.length + joint.length;
  const isFlag = name.startsWith('--');
  if (joint === ' ' && !isFlag) return undefined;
  if (joint === '>' && text[nameStart - 1] !== '<') return undefined;
  const quote = matchAt(OPENING_QUOTE, text, start);
  if (quote !== null) return quotedValue(text, start + quote[0].length, quote[1]!);
  if (/(?:authorization|cookie)$/i.test(name) && joint.startsWith(':')) {
    const header = matchAt(HEADER_VALUE, text, start)?.[0] ?? '';
    if (/^(?:\w+ [^\s$<{[]{6}|[\w.-]+=[^\s$])/.test(header)) return [start, start + header.length];
  }
  const isVariable = joint === '=' && name === name.toUpperCase();
  const ownsLine = isVariable && (nameStart === 0 || text[nameStart - 1] === '\n');
  const value = ((ownsLine && matchAt(REST_OF_LINE, text, start)) || matchAt(BARE_VALUE, text, start))?.[0];
  if (value === undefined || value.length < 3 || STAND_IN.test(value) || value.startsWith('-'))
    return undefined;
  const end = start + value.length;
  const literal = isVariable ? !/^[\w.]+[([]/.test(text.slice(start, start + 60)) : isFlag || joint === '>';
  return literal || !isCode(name, joint, value, text.charAt(end)) ? [start, end] : undefined;
}

/** Redacts the values of secret names in variables, flags, headers, query strings, JSON, YAML and XML. */
export function redactFields(text: string): string {
  let redacted = '';
  let copied = 0;
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match !== null; match = ASSIGNMENT.exec(text)) {
    const nameEnd = ASSIGNMENT.lastIndex;
    let nameStart = match.index;
    while (nameStart > 0 && nameEnd - nameStart < 80 && NAME_CHARACTER.test(text[nameStart - 1]!))
      nameStart--;
    const name = text.slice(nameStart, nameEnd);
    if (match[1] === ' ' && !name.startsWith('--')) continue;
    const inQuery = /^[?&]$/.test(text.charAt(nameStart - 1)) && /^(?:key|sig|[\w-]*signature)$/i.test(name);
    const span = inQuery || isSecretName(name) ? secretAfter(text, nameStart, name, match[1]!) : undefined;
    if (span === undefined) continue;
    redacted += text.slice(copied, span[0]) + REDACTED;
    copied = span[1];
    ASSIGNMENT.lastIndex = copied;
  }
  return copied === 0 ? text : redacted + text.slice(copied);
}
