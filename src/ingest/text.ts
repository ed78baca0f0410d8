import { Refusal } from '../domain/refusal.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** How every file becomes text. A byte-order mark is dropped; `what` names the bytes in a refusal. */
export function textOf(bytes: Uint8Array, what: string): string {
  try {
    return utf8.decode(bytes);
  } catch (cause) {
    if (!(cause instanceof TypeError)) throw cause;
    throw new Refusal('invalid', `${what} is not UTF-8 text: save it as UTF-8`, { cause });
  }
}
