import type { Config } from '../config/config.ts';
import { redactFields } from './redact-fields.ts';
import { REDACTED } from './redact-names.ts';

/** Credentials that are known by their own shape: how each starts, and what follows. */
const TOKEN_SHAPES: readonly [prefix: string, rest: RegExp][] = [
  ['sk-', /(?=[\w-]{0,80}[\dA-Z]|[a-z]{20})[\w-]{20,}/], // OpenAI, Anthropic, OpenRouter
  ['[sr]k_(?:live|test)_|whsec_', /[\w+/=]{10,}/], // Stripe, Standard Webhooks
  ['gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-', /[\w-]{16,}/],
  ['A[KS]IA', /[A-Z\d]{16}\b/], // AWS
  ['AIza|ya29[.]|GOCSPX-', /[\w.-]{20,}/], // Google
  ['xox[a-z]-|xapp-', /[\w-]{10,}/], // Slack
  ['npm_|hf_|gsk_|r8_|dop_v1_|shpat_|sbp_|glsa_|lin_api_|ntn_|dckr_pat_|dapi', /[A-Za-z\d-]{24}[\w-]*/],
  ['pypi-AgE|xai-|pplx-|tvly-|hvs[.]|ATATT|AGE-SECRET-KEY-|sntrys_', /[\w=-]{28,}/],
  ['SG[.]', /[\w-]{16,64}\.[\w-]{16,}/], // SendGrid
  ['eyJ', /[\w-]{8,}(?:\.[\w-]+){0,4}/], // JSON Web Tokens
];

/** A token starts a word, or follows an escaped line break or an encoded character. */
const TOKEN_START = String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,9}[mK]))`;
const TOKEN = TOKEN_SHAPES.map(([prefix, rest]) => `(?:${prefix})${rest.source}`).join('|');

/** A pattern's first group is kept, and the rest of its match is the secret. */
interface Rule {
  /** Cheap to look for, and in every text that the pattern matches. */
  readonly hint: RegExp;
  readonly pattern: RegExp;
}

function rule(hint: RegExp, kept: RegExp, secret: RegExp): Rule {
  return { hint, pattern: new RegExp(`(${kept.source})(?:${secret.source})`, 'g') };
}

const SHELL_WORD = /(?![$-])[^\s"'\\]+/;

const URL_WITH_USER = /:\/\/[^\s/]{1,500}@/;

const RULES: readonly Rule[] = [
  rule(
    /PRIVATE KEY/,
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/,
    /(?:[^-]|-(?!----)){16,16000}(?=-----END)|(?:[\w+/=\s\\:,→]|-(?!----)){16,16000}/,
  ),
  // The end of a key whose start was cut off.
  rule(/PRIVATE KEY/, /^|\n/, /(?:[\w+/=]{1,80}\r?\n){1,60}(?=-----END [A-Z ]{0,20}PRIVATE)/),
  // An AWS secret key has no prefix, so it is known only by its company.
  rule(
    /A[KS]IA|AWS|aws_/,
    /^|[\s"'=,|]/,
    /(?=\S{0,39}[A-Z])(?=\S{0,39}[a-z])(?=\S{0,39}\d)[A-Za-z\d][A-Za-z\d/+]{39}(?![\w/+=.-])/,
  ),
  rule(
    new RegExp(TOKEN_SHAPES.map(([prefix]) => prefix).join('|')),
    new RegExp(TOKEN_START),
    new RegExp(TOKEN),
  ),
  rule(URL_WITH_USER, /:\/\/[^\s:/@"'\\]{0,200}:/, /(?![${])[^\s/"'\\]{1,300}(?=@[\w[])/),
  rule(URL_WITH_USER, /:\/\//, /[\w-]{24,200}(?=@)/),
  rule(/hooks[./]/, /hooks\.slack\.com\/\w{1,20}\/|discord(?:app)?\.com\/api\/webhooks\//, /[\w/-]{16,}/),
  rule(/earer /, /[Bb]earer /, /(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})[\w.~+/=-]{8,}/),
  rule(/curl /, /curl (?:\S{1,200}\s{1,9}){0,12}(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:/, SHELL_WORD),
  rule(/mysql|mariadb/, /(?:mysql\w{0,8}|mariadb) (?:[^\s|;&]{1,80} ){0,8}-p["']?/, SHELL_WORD),
  rule(/sshpass/, /sshpass -p ?["']?/, SHELL_WORD),
  rule(
    /login |redis-cli/,
    /(?:login (?:[^\s|;&]{1,80} ){0,8}-p|redis-cli (?:[^\s|;&]{1,80} ){0,8}-a) ["']?/,
    SHELL_WORD,
  ),
  rule(/machine /, /login \S{1,100}\s{1,9}password /, SHELL_WORD),
  rule(/config(?:ure)? set/, / set \S{0,60}(?:secret_access_key|[tT]oken|password) ["']?/, SHELL_WORD),
  rule(/PASSWORD '|IDENTIFIED BY/, /(?:PASSWORD|IDENTIFIED BY) '/, /[^'\n]{1,200}/),
  // An environment variable in a Kubernetes manifest.
  rule(/ value: /, /name: \w{0,60}(?:PASSWORD|SECRET|TOKEN|_KEY)\s{1,40}value: ["']?/, SHELL_WORD),
];

const ANY_HINT = new RegExp([...new Set(RULES.map(({ hint }) => hint.source))].join('|'));
const SHORTEST_SECRET = 7;

function redactKnown(text: string): string {
  if (text.length < SHORTEST_SECRET) return text;
  let redacted = text;
  if (ANY_HINT.test(text)) {
    for (const { hint, pattern } of RULES) {
      if (hint.test(redacted)) redacted = redacted.replace(pattern, `$1${REDACTED}`);
    }
  }
  return redactFields(redacted);
}

/** Makes the function that replaces each secret in a text by `[REDACTED]`. */
export function createRedactor(config: Pick<Config, 'redact'>): (text: string) => string {
  const own = config.redact.map((source) => new RegExp(source, 'g'));
  return (text) => redactKnown(own.reduce((rest, pattern) => rest.replace(pattern, REDACTED), text));
}
