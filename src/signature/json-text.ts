const OPENS_JSON = /^\s{0,20}(?:\{\s{0,20}["}]|\[\s{0,20}["{])/;
const ESCAPES = new Map(Object.entries({ n: '\n', t: '\t', r: '', u001b: '\x1b' }));

export function opensJson(text: string): boolean {
  return OPENS_JSON.test(text);
}

/** The object or list that JSON text stands for. Anything else, cut JSON too, comes back as it is. */
export function decodeJson(value: unknown): unknown {
  if (typeof value !== 'string' || !opensJson(value) || !/[}\]]/.test(value.trimEnd().slice(-1))) {
    return value;
  }
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** The inside of a JSON string as readable text. Unlike a parser, it takes one that was cut. */
export function unescapeJson(text: string): string {
  return text.replace(/\\(u001b|.)/g, (_, escaped: string) => ESCAPES.get(escaped) ?? escaped);
}
