import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { tracing } from '@opentelemetry/sdk-node';
import { type ServiceAddress, ServiceError, send, within } from './service.ts';

type Span = tracing.ReadableSpan;

const BATCH_CHARACTERS = 1_000_000;
const QUEUE_CHARACTERS = 32_000_000;
const SPAN_OVERHEAD = 1000;
const RETRY_MS = 1000;
/** How long a send may hold up the process's exit. */
const GRACE_MS = 1000;

function sizeOf({ attributes }: Span): number {
  return Object.values(attributes).reduce<number>((sum, value) => sum + String(value).length, SPAN_OVERHEAD);
}

const mayPassLater = (error: unknown): boolean =>
  !(error instanceof ServiceError) || error.status === 429 || error.status >= 500;

/**
 * Sends spans as they end, in order, and keeps them while the service is away. The SDK's batch processor
 * and exporter would drop them after some seconds, and hold the process open until then.
 */
export class Outbox implements tracing.SpanProcessor {
  readonly #service: ServiceAddress;
  readonly #onError: (error: unknown) => void;
  readonly #queue: Span[] = [];
  #characters = 0;
  #sending?: Promise<void>;
  #retry?: NodeJS.Timeout;

  constructor(service: ServiceAddress, onError: (error: unknown) => void) {
    this.#service = service;
    this.#onError = onError;
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0;
  }

  onStart(): void {}

  onEnd(span: Span): void {
    if (this.#characters > QUEUE_CHARACTERS) {
      this.#onError(new Error('too many steps are waiting for Trapline, so new ones are dropped'));
      return;
    }
    this.#queue.push(span);
    this.#characters += sizeOf(span);
    if (!this.#sending && !this.#retry) void within(GRACE_MS, this.forceFlush());
  }

  /** Resolves when all is sent, or a try has failed. */
  forceFlush(): Promise<void> {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#sending ??= Promise.resolve().then(() => this.#drain());
    return this.#sending;
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }

  async #drain(): Promise<void> {
    while (!this.isEmpty && !this.#retry) {
      if (!(await this.#sendBatch())) this.#retry = setTimeout(() => this.forceFlush(), RETRY_MS).unref();
    }
    this.#sending = undefined;
  }

  /** False if the batch is to be tried again. */
  async #sendBatch(): Promise<boolean> {
    let count = 0;
    let characters = 0;
    while (count < this.#queue.length && characters < BATCH_CHARACTERS) {
      characters += sizeOf(this.#queue[count++]!);
    }
    try {
      const body = ProtobufTraceSerializer.serializeRequest(this.#queue.slice(0, count));
      await send(this.#service, '/v1/traces', body);
    } catch (error) {
      this.#onError(error);
      if (mayPassLater(error)) return false;
    }
    this.#queue.splice(0, count);
    this.#characters -= characters;
    return true;
  }
}
