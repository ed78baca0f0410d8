/** Finished markup. Anything else that goes into an element is text, and is escaped. */
export interface Markup {
  readonly markup: string;
}

type Content = Markup | string | readonly Markup[];

/** What XML forbids or hides: control and format characters, lone surrogates and non-characters. */
const UNWRITABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Noncharacter_Code_Point}]/gu;

function escaped(text: string): string {
  return text.replace(UNWRITABLE, '\ufffd').replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function written(content: Content): string {
  if (typeof content === 'string') return escaped(content);
  return 'markup' in content ? content.markup : content.map(written).join('\n');
}

export function element(
  name: string,
  attributes: Readonly<Record<string, string | number>>,
  ...contents: Content[]
): Markup {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return { markup: `<${name}${pairs.join('')}>${contents.map(written).join('')}</${name}>` };
}
