import type { Config } from '../config/config.ts';
import { REDACTED, redactFields } from './redact-fields.ts';

/** Credentials that are known by their own shape. */
const TOKEN_SHAPES = [
  String.raw`sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{20,}`, // OpenAI, Anthropic, OpenRouter
  String.raw`[sr]k_(?:live|test)_\w{10,}|whsec_[\w+/=]{16,}`, // Stripe, Standard Webhooks
  String.raw`gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w.-]{16,}`,
  String.raw`A[KS]IA[A-Z\d]{16}\b`, // AWS
  String.raw`AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}`, // Google
  String.raw`xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}`, // Slack
  String.raw`(?:npm|hf|gsk|r8|dop_v1|shpat|shpss|sbp|glsa|lin_api|ntn|dckr_pat)_(?=[a-z]{0,40}[A-Z\d]|[a-z]{30})[A-Za-z\d][\w-]{23,}`,
  String.raw`(?:pypi-AgE|xai-|pplx-|tvly-|hvs\.|dapi|ATATT|AGE-SECRET-KEY-|sntrys_)[\w=-]{28,}`,
  String.raw`SG\.[\w-]{16,64}\.[\w-]{16,}`, // SendGrid
  String.raw`eyJ[\w-]{8,}(?:\.[\w-]*){0,4}`, // JSON Web Tokens
];
/** A token starts a word, or follows an escaped line break or an encoded character. */
const TOKEN = new RegExp(
  String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}))(?:${TOKEN_SHAPES.join('|')})`,
  'g',
);
const TOKEN_HINT =
  /sk-|k_[lt]|whsec|gh[pousr]_|b_pat|gl[prd][at]|IA[A-Z\d]{4}|AIza|ya29|GOCS|xox|xapp|npm_|hf_|gsk_|r8_|dop_|shp[as]|sbp_|glsa|n_api|ntn_|r_pat|pypi-|xai-|pplx|tvly|hvs\.|dapi|ATAT|AGE-|sntr|SG\.|eyJ/;

/** Secrets that are known by what surrounds them. Each pattern runs only where its hint is in the text. */
const SETTINGS: readonly [hint: RegExp, pattern: RegExp][] = [
  [
    /PRIVATE KEY/,
    /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)(?!\[REDACTED\])(?:[\w+/=\s\\:,.→|>]|-(?!----))*/g,
  ],
  [/:\/\//, /(:\/\/[^\s:/@"'\\]{0,200}:)(?!\$|\{|\d{1,5}\/)[^\s/"'\\]{1,300}(?=@[\w[])/g],
  [/:\/\//, /(:\/\/)[\w-]{24,200}(?=@)/g],
  [/hooks/, /(hooks\.slack\.com\/\w{1,20}\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{16,}/g],
  [/[Bb]earer /, /([Bb]earer )(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})[\w.~+/=-]{8,}/g],
  [/curl /, /( (?:-u|--user)[ =]?["']?[^\s:"']{1,100}:)(?!\$)[^\s"'\\]+/g],
  [/mysql|mariadb/, /((?:mysql\w{0,8}|mariadb) (?:[^\s|;&]{1,80} ){0,8}-p["']?)(?!\$)[^\s"'\\]+/g],
  [
    /sshpass|login |redis-cli/,
    /((?:sshpass|login|redis-cli) (?:[^\s|;&]{1,80} ){0,8}-[pa] ?["']?)(?!\$)[^\s"'\\]+/g,
  ],
  [
    /machine |configure set|config set/,
    /((?:login \S{1,100}\s{1,9}password|set \S{0,60}(?:secret_access_key|[tT]oken|password)) {1,9}["']?)(?!\$)[^\s"'\\]+/g,
  ],
  [/PASSWORD '|IDENTIFIED BY/, /((?:PASSWORD|IDENTIFIED BY) ')[^'\n]{1,200}/g],
];
const ANY_SETTING = new RegExp(SETTINGS.map(([hint]) => hint.source).join('|'));
const SHORTEST_SECRET = 7;

function redactKnown(text: string): string {
  if (text.length < SHORTEST_SECRET) return text;
  let redacted = TOKEN_HINT.test(text) ? text.replace(TOKEN, REDACTED) : text;
  if (ANY_SETTING.test(redacted)) {
    for (const [hint, pattern] of SETTINGS) {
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
