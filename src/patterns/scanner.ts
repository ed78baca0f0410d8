import { Refusal } from '../domain/refusal.ts';

const SPACE = /\s*/y;
const SHOWN_AROUND = 60;

/** Reads a pattern's text from left to right, and points at its mistakes. */
export class Scanner {
  /** The place of the next token. */
  at = 0;
  private readonly text: string;
  private readonly origin: string;

  /** `origin` names the text in errors: a configuration key or an option. */
  constructor(text: string, origin: string) {
    this.text = text;
    this.origin = origin;
    this.take(SPACE);
  }

  get done(): boolean {
    return this.at >= this.text.length;
  }

  /** Every token is a sticky expression. */
  sees(token: RegExp): boolean {
    token.lastIndex = this.at;
    return token.test(this.text);
  }

  take(token: RegExp): string | undefined {
    if (!this.sees(token)) return undefined;
    const taken = this.text.slice(this.at, token.lastIndex);
    this.at = token.lastIndex;
    this.sees(SPACE);
    this.at = SPACE.lastIndex;
    return taken;
  }

  expect(token: RegExp, wanted: string): string {
    return this.take(token) ?? this.fail(`expected ${wanted}`);
  }

  fail(problem: string, at: number = this.at): never {
    const from = Math.max(0, at - SHOWN_AROUND);
    const line = this.text.slice(from, at + SHOWN_AROUND).replace(/\p{Cc}/gu, ' ');
    const pointer = `${' '.repeat(at - from)}^`;
    throw new Refusal('invalid', `${this.origin}, character ${at + 1}: ${problem}\n  ${line}\n  ${pointer}`);
  }
}
