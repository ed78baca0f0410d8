export type RefusalKind =
  | 'invalid'
  | 'too_large'
  | 'unsupported'
  | 'unauthorized'
  | 'forbidden'
  | 'not_found'
  | 'busy'
  | 'unavailable';

/** An error meant for the user: its message says what was wrong, where, and what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly kind: RefusalKind;

  constructor(kind: RefusalKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }

  get retryable(): boolean {
    return this.kind === 'busy' || this.kind === 'unavailable';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Another worker has advanced a partition that this one thought it owned. */
export class Fenced extends Error {
  override readonly name = 'Fenced';
}
