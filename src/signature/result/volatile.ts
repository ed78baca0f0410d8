import { digestOf } from '../digest.ts';

/** What differs between two runs of one thing. Counts and other values are not among them. */
const VOLATILE_SHAPES = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?`,
  String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?`,
  String.raw`\d{1,9}(?:m\d\d?)?(?:\.\d{1,12})? ?(?:[mnµu]?s|secs?|(?:milli)?seconds?|minutes?|min)\b`,
  String.raw`0x[\da-f]{6,16}\b`,
  String.raw`1[5-9]\d{8}(?:\d{3}|\.\d{1,9})?\b`,
  String.raw`[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}`,
  String.raw`(?:pid|PID|PGID|[Pp]rocess|seed|Seed|duration_ms|duration_seconds|Original token count)"?[ :=]{1,3}\d[\d.]{0,20}`,
  String.raw`(?:Chunk|[Rr]equest|[Rr]eq|[Tt]race|[Ss]pan|[Cc]orrelation)[ _-]?(?:ID|[Ii]d)"?[ :=]{1,3}"?[\w-]{4,64}`,
  String.raw`tmp(?:/tmp|/pytest-of-\w{1,32}/pytest-|\.)\w{1,12}`,
  String.raw`node:\d{1,8}(?=\))`,
  String.raw`req[_-][A-Za-z]{0,20}\d\w{3,40}`,
];
const VOLATILE = new RegExp(String.raw`\b(?:${VOLATILE_SHAPES.join('|')})`, 'g');

/** Equal for texts that differ only in times, durations and ids. */
export function steadyDigest(text: string): string {
  return digestOf(text.replace(VOLATILE, '#').trim());
}
