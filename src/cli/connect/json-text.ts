import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { Refusal } from '../../domain/refusal.ts';

export type Path = JSONPath;

/**
 * JSON with comments, edited in place. The parser's own `modify` reformats the lines that it touches.
 * Here all other bytes stay as they are, so that taking a value out again restores the file.
 */
export class JsonText {
  #text: string;
  #root: Node;
  readonly #name: string;

  constructor(text: string, name: string) {
    this.#name = name;
    this.#text = text;
    this.#root = this.#parse();
  }

  get text(): string {
    return this.#text;
  }

  /** The value at a path, or undefined. */
  get(path: Path): unknown {
    const node = this.#nodeAt(path);
    return node && dataOf(node);
  }

  /** The parent must exist. An index past the end appends. */
  set(path: Path, value: unknown): void {
    const node = this.#nodeAt(path);
    if (node) {
      const multiline = this.#sourceOf(node).includes('\n');
      this.#splice(
        node.offset,
        endOf(node),
        this.#render(value, multiline ? this.#indentAt(node) : undefined),
      );
      return;
    }
    const key = path.at(-1);
    const parent = this.#nodeAt(path.slice(0, -1));
    const expected = typeof key === 'number' ? 'array' : 'object';
    if (parent?.type !== expected) this.#refuse(`${path.slice(0, -1).join('.')} should be an ${expected}`);
    this.#append(parent, typeof key === 'number' ? '' : `${JSON.stringify(key)}: `, value);
  }

  remove(path: Path): void {
    const node = this.#nodeAt(path)!;
    const entry = node.parent?.type === 'property' ? node.parent : node;
    const { offset, children = [] } = entry.parent!;
    const previous = children[children.indexOf(entry) - 1];
    const after = this.#commaAfter(entry);
    const comma = after ?? (previous && this.#commaAfter(previous));
    const start = this.#text.slice(0, entry.offset).trimEnd().length;
    const close = endOf(entry.parent!) - 1;
    const alone = start === offset + 1 && this.#text.slice(endOf(entry), close).trim() === '';
    const cuts = [
      [start, alone ? close : endOf(entry)],
      ...(comma === undefined ? [] : [[comma, comma + 1]]),
    ];
    for (const [from, to] of cuts.sort((a, b) => b[0]! - a[0]!)) {
      this.#text = this.#text.slice(0, from) + this.#text.slice(to);
    }
    this.#root = this.#parse();
  }

  #append(parent: Node, label: string, value: unknown): void {
    const last = parent.children?.at(-1);
    const close = endOf(parent) - 1;
    const at = this.#text.slice(0, close).trimEnd().length;
    const inline = last !== undefined && !this.#sourceOf(parent).includes('\n');
    const outer = this.#indentAt(parent);
    const indent = last && this.#indentAt(last) !== outer ? this.#indentAt(last) : outer + this.#step();
    const entry = inline
      ? ` ${label}${this.#render(value)}`
      : `${this.#newline()}${indent}${label}${this.#render(value, indent)}`;
    if (!last) {
      const closing = this.#text.slice(at, close).includes('\n') ? '' : this.#newline() + outer;
      this.#splice(at, at, entry + closing);
    } else if (this.#commaAfter(last) !== undefined) this.#splice(at, at, `${entry},`);
    else this.#splice(endOf(last), at, `,${this.#text.slice(endOf(last), at)}${entry}`);
  }

  /** On one line, unless it is given the indent to go on at. */
  #render(value: unknown, indent?: string): string {
    if (indent === undefined) return JSON.stringify(value);
    return JSON.stringify(value, null, this.#step()).replaceAll('\n', this.#newline() + indent);
  }

  #newline(): string {
    return this.#text.includes('\r\n') ? '\r\n' : '\n';
  }

  #step(): string {
    const first = this.#root.children?.[0];
    return (first && this.#indentAt(first)) || '  ';
  }

  #indentAt({ offset }: Node): string {
    return /^[ \t]*/.exec(this.#text.slice(this.#text.lastIndexOf('\n', offset) + 1, offset))![0];
  }

  #sourceOf(node: Node): string {
    return this.#text.slice(node.offset, endOf(node));
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.#text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.#text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  #nodeAt(path: Path): Node | undefined {
    return findNodeAtLocation(this.#root, path);
  }

  #splice(from: number, to: number, inserted: string): void {
    this.#text = this.#text.slice(0, from) + inserted + this.#text.slice(to);
    this.#root = this.#parse();
  }

  #parse(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.#text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) {
      const line = this.#text.slice(0, first.offset).split('\n').length;
      this.#refuse(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
    }
    if (root?.type !== 'object') this.#refuse('expected a JSON object');
    dropShadowed(root);
    return root;
  }

  #refuse(reason: string): never {
    throw new Refusal('invalid', `${this.#name}: ${reason}. Mend it and try again; nothing was changed`);
  }
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

/** Of two equal keys, agents read the last and the parser's search finds the first. */
function dropShadowed(node: Node): void {
  const children = node.children ?? [];
  if (node.type === 'object') {
    const keys = children.map((property) => property.children![0]!);
    const latest = new Map(keys.map((key) => [key.value, key]));
    for (const key of keys) if (latest.get(key.value) !== key) Object.assign(key, { value: undefined });
  }
  children.forEach(dropShadowed);
}

function dataOf({ type, value, children = [] }: Node): unknown {
  if (type === 'array') return children.map(dataOf);
  if (type !== 'object') return value;
  const pairs = children.map(({ children: [key, own] = [] }) => [key!.value, dataOf(own!)]);
  return Object.fromEntries(pairs.filter(([key]) => key !== undefined));
}
