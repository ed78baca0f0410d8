import type { StepText } from '../domain/step.ts';

/** A step's text, perhaps packed already. */
export type AnyText = StepText | Uint8Array | undefined;

const [OPEN, COMMA, CLOSE] = ['[', ',', ']'].map((mark) => Buffer.from(mark)) as [Buffer, Buffer, Buffer];

/** Text as the store keeps it: JSON in UTF-8. As bytes it costs the folding thread next to nothing. */
export function packText(text: AnyText): Uint8Array {
  return text instanceof Uint8Array ? text : Buffer.from(JSON.stringify(text ?? null));
}

export function joinTexts(texts: readonly AnyText[]): Uint8Array {
  const parts = texts.flatMap((text) => [COMMA, packText(text)]);
  return Buffer.concat([OPEN, ...parts.slice(1), CLOSE]);
}

export function splitTexts(joined: Uint8Array): (StepText | null)[] {
  return JSON.parse(new TextDecoder().decode(joined));
}
