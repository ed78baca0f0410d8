/** Control and invisible characters, and a `<` that could open or close a tag around our text. */
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|<(?=[/a-z|!])/giu;

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

/** An agent's text as one quoted line, which nothing inside it can end. */
export function quote(text: string, most: number): string {
  const cut = text.length > most ? `${text.slice(0, most - 1)}…` : text;
  return JSON.stringify(cut).replace(UNSAFE, escaped);
}
