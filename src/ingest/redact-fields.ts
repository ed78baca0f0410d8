import { isSecretName, NAME_ENDING, REDACTED } from './redact-names.ts';

/** A name in the text, and what joins it to a value: `=`, `": `, ` := `, a flag's space or a tag's `>`. */
interface Field {
  readonly text: string;
  readonly name: string;
  readonly joint: string;
  /** Where the name starts, and where the value does. */
  readonly start: number;
  readonly end: number;
}

type Span = readonly [start: number, end: number];

const JOINT = String.raw`(?:\\{0,7}["']\]?)?(?:: ?[sS]tr(?:ing)?)?[ \t]{0,20}(?::=|=>|[:=](?![:=]))[ \t]{0,20}|[ >]`;
const FIELD = new RegExp(`${NAME_ENDING}(?=(${JOINT}))`, 'gi');
const NAME_CHARACTER = /[\w.-]/;
const LONGEST_NAME = 80;
const LONGEST_QUOTED = 8000;
const SHORTEST_VALUE = 3;

const OPENING_QUOTE = /[brf]?(\\{0,7}["'`])/y;
const BARE_VALUE = /[^\s"'`\\,;&|()<>{}]{1,4000}/y;
/** On a line of its own, as in a `.env` or YAML file, a value may hold any punctuation. */
const REST_OF_LINE = /[^\s"'`\\]{1,200}(?<![,;)}])(?=\r?\n|\\n|$)/y;
const LINE_START = /(?:^|\n|\\n)[\d \t→:+-]*$/;
const TAG_CONTENT = /[^<\n]{1,200}(?=<\/)/y;
/** A scheme with its credentials, or a list of cookies. */
const HEADER_VALUE = /(?:\w{1,20} [^\s$<{["'`\\]{6}|[\w.-]{1,60}=[^\s$])[^\n"'`\\]*/y;

/** A reference to a secret, or a blank to fill in. */
const STAND_IN =
  /^(?:Bearer |Basic |token )?(?:\[REDACTED\]|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_\d]+$|\{|%[s(]|<|\*+$|\.\.\.$)/;
const KEYWORD =
  /^(?:null|none|nil|undefined|true|false|yes|str|string|int|bool|boolean|number|any|bytes|required|optional|await|new|lambda|function|not|include|omit|same-origin)!?$/i;
const IDENTIFIER = /^[*&!@]?[A-Za-z_]+(?:\??\.[A-Za-z_]+)*$/;
const WELL_KNOWN_OBJECT = /^(?:self|this|cls|os|process|settings|config|options|args|request|req|env|var)\./;
const TYPE_NAME = /^(?:[A-Z][a-z]+){2,4}$/;
const CALL_OR_INDEX = /[\w.]{1,60}[([]|\[/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function spanAt(pattern: RegExp, text: string, at: number): Span | undefined {
  return matchAt(pattern, text, at) === null ? undefined : [at, pattern.lastIndex];
}

function isPlaceholder(value: string): boolean {
  return value.length < SHORTEST_VALUE || STAND_IN.test(value) || KEYWORD.test(value);
}

function quotedSecret(text: string, start: number, quote: string): Span | undefined {
  const reach = text.slice(start, start + LONGEST_QUOTED);
  let end = reach.indexOf(quote);
  while (end > 0 && reach[end - 1] === '\\') end = reach.indexOf(quote, end + 1);
  const value = end < 0 ? reach : reach.slice(0, end);
  // In `input("Password: ")` the quote closes a string, and opens none.
  if (/^[\s),]|\n/.test(value) || isPlaceholder(value)) return undefined;
  return [start, start + value.length];
}

/** Whether an unquoted value is an expression of a program, as in `token = self.token`. */
function isCode({ text, name, joint, end }: Field, value: string): boolean {
  if (matchAt(CALL_OR_INDEX, text, end) !== null) return true;
  if (name.startsWith('--') || (joint === '=' && name === name.toUpperCase())) return false;
  if (/^\d{1,5}$/.test(value)) return !/pass/i.test(name);
  if (name.toLowerCase().endsWith(value.toLowerCase()) || WELL_KNOWN_OBJECT.test(value)) return true;
  if (!IDENTIFIER.test(value) || /^[A-Za-z]{24,}$/.test(value)) return false;
  const next = text.charAt(end + value.length);
  if (/[,)<}]/.test(next)) return true;
  if (joint === '=') return false;
  // What is left is `name: word` or `name = word`: a setting if the word ends its line, else code or prose.
  if (!/^[\r\n\\"']?$/.test(next) || !/pass|secret|key|[_-]token/i.test(name)) return true;
  return joint.includes('=') ? /[_.]|[a-z][A-Z]/.test(value) : TYPE_NAME.test(value);
}

function bareSecret(field: Field): Span | undefined {
  const { text, start, end } = field;
  const value = matchAt(BARE_VALUE, text, end)?.[0];
  if (value === undefined || value.startsWith('-') || isCode(field, value)) return undefined;
  const ownsLine = LINE_START.test(text.slice(Math.max(0, start - 20), start));
  const span = (ownsLine && spanAt(REST_OF_LINE, text, end)) || ([end, end + value.length] as const);
  return isPlaceholder(text.slice(...span)) || text.startsWith('${', end) ? undefined : span;
}

function secretOf(field: Field): Span | undefined {
  const { text, name, joint, start, end } = field;
  if (joint === ' ' && !name.startsWith('--')) return undefined;
  const signsUrl = /[?&]/.test(text.charAt(start - 1)) && /^(?:key|sig|[\w-]*signature)$/i.test(name);
  if (!signsUrl && !isSecretName(name)) return undefined;
  if (joint === '>') return text[start - 1] === '<' ? spanAt(TAG_CONTENT, text, end) : undefined;
  const quote = matchAt(OPENING_QUOTE, text, end);
  if (quote !== null) return quotedSecret(text, end + quote[0].length, quote[1]!);
  const header = /(?:authorization|cookie)$/i.test(name) ? spanAt(HEADER_VALUE, text, end) : undefined;
  return header ?? bareSecret(field);
}

function nameStart(text: string, nameEnd: number): number {
  let start = nameEnd;
  while (nameEnd - start < LONGEST_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  // The `n` of an escaped line break is no part of the name.
  return text[start - 1] === '\\' ? start + 1 : start;
}

/** Redacts the values of secret names in variables, flags, headers, query strings, JSON, YAML and XML. */
export function redactFields(text: string): string {
  let redacted = '';
  let copied = 0;
  FIELD.lastIndex = 0;
  for (let match = FIELD.exec(text); match !== null; match = FIELD.exec(text)) {
    const nameEnd = FIELD.lastIndex;
    const start = nameStart(text, nameEnd);
    const joint = match[1]!;
    const span = secretOf({
      text,
      name: text.slice(start, nameEnd),
      joint,
      start,
      end: nameEnd + joint.length,
    });
    if (span === undefined) continue;
    redacted += text.slice(copied, span[0]) + REDACTED;
    copied = span[1];
    FIELD.lastIndex = copied;
  }
  return copied === 0 ? text : redacted + text.slice(copied);
}
